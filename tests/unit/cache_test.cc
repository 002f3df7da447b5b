// Pages from the column cache, against the same pages from blocks.
#include <gtest/gtest.h>

#include "aggregate/grouping.h"
#include "cache/recipe.h"
#include "column/wire_form.h"
#include "serve/serve.h"
#include "sql/planner.h"
#include "support/cached_region.h"
#include "support/random.h"

namespace harrow::test {
namespace {

// All the pages of one request.
struct Pages {
  std::vector<Row> rows;
  std::map<std::pair<std::string, size_t>, Decimal> totals;  // By key and state.
  std::string error;
  std::string deleted;
  uint64_t cells = 0;
  uint64_t rows_read = 0;
  uint64_t bad_cells = 0;
  std::vector<bool> seen;

  uint64_t rows_cached = 0;
  uint64_t blocks_read = 0;

  void AddGroups(const pb::Query& query, std::string_view batches) {
    std::vector<Vector> columns = aggregate::GroupingsOf(query)[0].MakeVectors();
    for (ByteReader in(batches); !in.empty();) {
      for (const uint16_t row : FirstRows(ReadBatch(in, columns))) {
        for (size_t i = 1; i < columns.size(); ++i) {
          const ValueView state = columns[i].Get(row);
          Decimal& total = totals[{ValueToText(columns[0].Get(row), "\\N"), i}];
          if (const auto* number = std::get_if<Decimal>(&state)) total = total + *number;
        }
      }
    }
  }

  void Add(const pb::Query& query, const pb::Reply& page) {
    for (const std::string& batches : page.groups().groupings()) AddGroups(query, batches);
    std::vector<Vector> columns;
    for (const uint32_t it : query.outputs()) {
      columns.emplace_back(query.expressions(static_cast<int>(it)).type());
    }
    for (ByteReader in(page.rows().batches()); !in.empty();) {
      for (size_t i = 0, count = ReadBatch(in, columns); i < count; ++i) {
        Row& row = rows.emplace_back();
        // As text, so that 1.5 differs from 1.50.
        for (const Vector& column : columns) row.emplace_back(ValueToText(column.Get(i), "\\N"));
      }
    }
    for (const pb::Deletion& it : page.deleted().deletions()) deleted += it.SerializeAsString();
    cells += page.deleted().cells();
    rows_read += page.rows_read();
    bad_cells += page.bad_cells();
    seen.resize(page.column_seen_size());
    for (int i = 0; i < page.column_seen_size(); ++i) seen[i] = seen[i] || page.column_seen(i);
    rows_cached += page.rows_cached();
    blocks_read += page.blocks_read();
  }
};

pb::Request PlanOver(const Region& region, const std::string& sql) {
  TableInfo table{"t"};
  for (const Family& family : region.snapshot().families) table.families.push_back(family.name);
  pb::Request request = sql::MakePlan(sql::Parse(sql), table).request;
  request.clear_families();
  return request;
}

Pages ReadPages(Region& region, const pb::Request& request, KeyRanges ranges = {KeyRange{}},
                const PageBudget& budget = {}) {
  Pages pages;
  try {
    while (!ranges.empty()) {
      pb::Request page = request;
      for (const KeyRange& range : ranges) ToWire(range, page.add_ranges());
      const pb::Reply reply = Serve(page, region, budget);
      EXPECT_LE(reply.rows_read(), request.page_rows() > 0 ? request.page_rows() : UINT64_MAX);
      pages.Add(request.query(), reply);
      const KeyRanges rest = Intersect(ranges, Complement({FromWire(reply.covered())}));
      if (rest == ranges) throw std::logic_error("a page made no progress");
      ranges = rest;
    }
  } catch (const Error& error) {
    pages = {.error = error.what()};
  }
  return pages;
}

// Returns what came of the cache, having checked it.
Pages CompareWithBlocks(Region& region, pb::Request request, const KeyRanges& ranges = {KeyRange{}},
                        const PageBudget& budget = {}) {
  Pages got = ReadPages(region, request, ranges, budget);
  request.set_no_cache(true);
  request.clear_page_rows();
  const Pages expected = ReadPages(region, request, ranges);
  EXPECT_EQ(expected.rows_cached, 0);
  // Which of several bad cells is met first depends on the batches.
  EXPECT_EQ(got.error.substr(0, 5), expected.error.substr(0, 5)) << got.error << expected.error;
  EXPECT_TRUE(got.rows == expected.rows) << got.rows.size() << " rows for " << expected.rows.size();
  EXPECT_TRUE(got.totals == expected.totals);
  EXPECT_TRUE(got.deleted == expected.deleted);
  EXPECT_EQ(std::tie(got.cells, got.rows_read, got.bad_cells, got.seen),
            std::tie(expected.cells, expected.rows_read, expected.bad_cells, expected.seen));
  return got;
}

std::string KeyOf(int row) { return std::to_string(1'000'000 + row); }

// Random changes to a region of two families, and random queries of it.
class CacheHistory {
 public:
  explicit CacheHistory(int seed)
      : random_(seed),
        rows_(random_.OneOf({40, 2500, 2500})),
        tidy_(random_.Below(2) == 0),
        region_({MakeFamily("a"), MakeFamily("b")}) {
    Write(rows_, true, 0);
  }

  void Change() {
    const int few = random_.OneOf({1, 3, 30, 300});
    const int lot = random_.Below(12);
    if (lot < 7) Write(lot == 0 ? rows_ : few, lot < 4, random_.OneOf({0, 0, 10, 100}));
    if (lot == 7) region_.Flush();
    const auto streams = static_cast<int>(region_.state.streams.size());
    if (lot == 8 && streams > 0) region_.Remove(random_.Below(streams));
    if (lot == 9) Warm();
    if (lot == 10) LoseSegment();
    region_.state.now_ms = clock_;
    region_.state.read_point = sequence_ - (random_.Below(8) == 0 ? 1 : 0);
    region_.store.admits = random_.Below(15) != 0;
    region_.store.keeps = random_.Below(15) != 0;
  }

  // With `look_up`, it names many rows and short ranges.
  Pages Query(bool look_up) {
    const std::string sql = random_.OneOf({
        "SELECT a:k, a:n + 1 FROM t",
        "SELECT a:k, a:n + 1 FROM t",
        "SELECT a:k, count(*), sum(a:n + 1) FROM t GROUP BY 1",
        "SELECT a:k, sum(a:n * b:n), sum(timestamp(a:k)) FROM t GROUP BY 1",
        "SELECT 1 FROM t",
        "SELECT rowkey, a:n, b:n FROM t",
        "SELECT b:n * 2, upper(b:k) FROM t WHERE b:k IN ('x', 'yy')",
        "SELECT timestamp(a:k), a:other, timestamp(b:n) FROM t",
        "SELECT a:m + 0 FROM t WHERE a:k = 'x'",
        "SELECT CAST(a:m AS double), CAST(rowkey AS integer), to_boolean(b:k) FROM t",
        "SELECT a:k FROM t WHERE a:n = 7",
    });
    pb::Request request = PlanOver(region_, sql);
    pb::Query& query = *request.mutable_query();
    query.set_skip_bad_cells(random_.Below(4) != 0);
    if (random_.Below(10) == 0) query.set_batch_rows(100);
    if (random_.Below(6) == 0) request.set_page_rows(random_.OneOf({200, 700}));
    if (random_.Below(4) == 0) request.set_time_from_ms(random_.Below(clock_));
    if (random_.Below(4) == 0) {
      request.set_time_to_ms(request.time_from_ms() + random_.Below(clock_));
    }
    if (!query.grouped() && random_.Below(5) == 0) {
      query.set_skip_bad_cells(false);
      pb::Column& cells = *query.add_cells();
      if (random_.Below(2) == 0) cells.set_family("a");
      request.mutable_bulk_delete()->set_action(
          static_cast<pb::BulkDelete::Action>(random_.Below(3)));
      request.set_versions(random_.OneOf({1, 1, 5}));
    }
    const PageBudget budget{std::chrono::milliseconds(random_.OneOf({1000, 1000, 1000, 0})),
                            random_.OneOf<size_t>({1 << 20, 1 << 20, 4000})};
    SCOPED_TRACE(sql);
    request.set_look_up(look_up);
    return CompareWithBlocks(region_, request, look_up ? ShortRanges() : SomeRanges(), budget);
  }

  // As a server does, in the background.
  void FillForMisses() {
    pb::Request request;
    for (const std::string& name : std::exchange(region_.store.missed, {})) {
      request.mutable_fill()->add_segments(name);
    }
    if (request.has_fill()) {
      EXPECT_EQ(ReadPages(region_, request).error, "");
    }
    region_.store.in_place = random_.Below(4) != 0;
  }

 private:
  Family MakeFamily(const std::string& name) {
    return {name, 3, random_.OneOf({0, 0, 0, 1}),
            random_.OneOf<int64_t>({kEndOfTime, kEndOfTime, 150}), random_.Below(4) == 0};
  }

  std::string ValueOf(const std::string& qualifier) {
    if (qualifier == "k") return random_.OneOf({"x", "yy", "z", ""});
    if (qualifier == "other") return random_.Text(20, "abc");
    if (qualifier == "n" || random_.Below(50) != 0) return std::to_string(random_.Below(1000) - 99);
    return random_.OneOf({"1.50", "1.5", "", "bad", "123456789012345678901234567890"});
  }

  // In a tidy history, each write is later than those before, as the servers' clocks make it.
  void Write(int count, bool to_file, int markers_per_100) {
    std::array<Cells, 2> families;
    ++sequence_;
    clock_ += 100;
    for (int i = 0; i < count; ++i) {
      const std::string row = KeyOf(random_.Below(rows_ * 3 / 2));
      const int64_t time = tidy_ ? clock_ - random_.Below(100) : random_.Below(clock_) / 50 * 50;
      const bool deletes = random_.Below(100) < markers_per_100;
      const auto type = deletes ? static_cast<CellType>(random_.OneOf({8, 10, 12, 12, 14, 14, 14}))
                                : CellType::kPut;
      for (Cells& cells : families) {
        for (const char* name : {"k", "m", "n", "other"}) {
          if (random_.Below(4) == 0) continue;
          const int64_t late = random_.Below(10) == 0 ? random_.Below(3) : 0;
          cells.push_back({row, name, deletes ? "" : ValueOf(name), time + late, sequence_, type});
        }
      }
    }
    for (size_t family = 0; family < families.size(); ++family) {
      if (families.at(family).empty() || (count < rows_ && random_.Below(4) == 0)) continue;
      region_.Add(family, AsStored(families.at(family)), to_file);
    }
  }

  KeyRanges SomeRanges() {
    if (random_.Below(3) != 0) return {KeyRange{}};
    std::vector<KeyRange> ranges = {KeyRange::Row(KeyOf(random_.Below(rows_)))};
    for (int i = random_.OneOf({1, 1, 3}); i > 0; --i) {
      const int first = random_.Below(rows_);
      ranges.push_back(
          {KeyOf(first), random_.Below(4) == 0 ? "" : KeyOf(first + random_.Below(rows_))});
    }
    return Unite(ranges);
  }

  KeyRanges ShortRanges() {
    std::vector<KeyRange> ranges;
    for (int i = random_.OneOf({5, 40, 700}); i > 0; --i) {
      const int first = random_.Below(rows_ * 3 / 2);
      ranges.push_back(random_.Below(8) == 0 ? KeyRange{KeyOf(first), KeyOf(first + 9)}
                                             : KeyRange::Row(KeyOf(first)));
    }
    return Unite(ranges);
  }

  // This leaves runs that start and end anywhere.
  void Warm() {
    if (random_.Below(2) == 0) region_.store.runs.clear();
    pb::Request request;
    request.mutable_fill();
    const cache::QueryRecipes wanted(PlanOver(region_, "SELECT a:k, a:n FROM t").query());
    for (const cache::Recipe& it : wanted.recipes) request.mutable_fill()->add_segments(it.name());
    EXPECT_EQ(ReadPages(region_, request, SomeRanges()).error, "");
  }

  void LoseSegment() {
    for (auto& [start, run] : region_.store.runs) {
      std::erase_if(run.segments, [&](const auto&) { return random_.Below(4) == 0; });
    }
  }

  Random random_;
  int rows_;
  bool tidy_;
  CachedRegion region_;
  uint64_t sequence_ = 0;
  int clock_ = 0;
};

// Returns the share of the rows that came from the cache.
double CompareHistories(bool look_ups) {
  const char* more = std::getenv("CACHE_HISTORIES");
  double read = 0;
  double cached = 0;
  for (int seed = 0; seed < (more != nullptr ? std::stoi(more) : 60); ++seed) {
    CacheHistory history(seed);
    for (int step = 0; step < 10; ++step) {
      history.Change();
      for (int query = 0; query < 4; ++query) {
        const Pages pages = history.Query(look_ups);
        if (testing::Test::HasFailure()) {
          ADD_FAILURE() << "seed " << seed << ", step " << step << ", query " << query;
          return 0;
        }
        read += static_cast<double>(pages.rows_read);
        cached += static_cast<double>(pages.rows_cached);
        if (look_ups && query == 3) history.FillForMisses();
      }
    }
  }
  return cached / read;
}

TEST(ColumnCache, NeverChangesAnAnswer) { EXPECT_GT(CompareHistories(false), 0.2); }

TEST(ColumnCache, NeverChangesALookUp) { EXPECT_GT(CompareHistories(true), 0.1); }

TEST(ColumnCache, APageThatFillsItEndsWhenItsTimeIsUp) {
  CachedRegion region;
  region.Add(0, NumberedRows(40'000, 4));
  pb::Request request = PlanOver(region, "SELECT g, count(*) FROM t GROUP BY 1");
  request.add_ranges();
  const std::atomic<bool> hurry = true;
  const pb::Reply page = Serve(request, region, {.hurry = &hurry});
  EXPECT_GT(page.rows_read(), 0);
  EXPECT_LT(page.rows_read(), 2000);
}

class WarmRegion : public testing::Test {
 protected:
  static constexpr int kRows = 40'000;

  WarmRegion() {
    region_.Add(0, NumberedRows(kRows, 4));
    EXPECT_EQ(Ask().rows_cached, 0);
  }

  Pages Ask(const std::string& sql = "SELECT g, v + 0 FROM t") {
    return CompareWithBlocks(region_, PlanOver(region_, sql));
  }

  // One row in a hundred is rewritten, deleted, followed by a new one, or loses a column.
  static Cells Scattered(int64_t time) {
    Cells cells;
    for (int n = 0; n < kRows; n += 100) {
      const int lot = n / 100 % 4;
      const std::string row = KeyOf(n + static_cast<int>(time)) + (lot == 2 ? "+" : "");
      const std::array types = {CellType::kPut, CellType::kDeleteFamily, CellType::kPut,
                                CellType::kDeleteColumn};
      cells.push_back({row, "v", lot % 2 == 0 ? "-5" : "", time, 9, types.at(lot)});
    }
    return AsStored(cells);
  }

  CachedRegion region_;
};

TEST_F(WarmRegion, ServesQueriesThatItHasNotSeenWithNoBlock) {
  EXPECT_LT(region_.store.bytes(), 4 * kRows);
  for (const char* sql : {"SELECT v * 2 FROM t WHERE g <> 'x'", "SELECT g + 1 FROM t"}) {
    const Pages pages = Ask(sql);
    EXPECT_EQ(pages.rows_cached, kRows);
    EXPECT_EQ(pages.blocks_read, 0);
  }
}

TEST_F(WarmRegion, ReadsOnlyTheStripOfALoneChange) {
  region_.Add(0, {{KeyOf(777), "v", "0", 2}}, false);
  const size_t before = region_.store.bytes();
  EXPECT_EQ(Ask().rows_cached, kRows - 512);
  EXPECT_EQ(region_.store.bytes(), before);
}

TEST_F(WarmRegion, ALookUpReadsBlocksOnlyForTheRowsThatHaveChanged) {
  Ask("SELECT rowkey, g, v + 0 FROM t");
  KeyRanges rows;
  for (int n = 2; n < kRows; n += 250) rows.push_back(KeyRange::Row(KeyOf(n)));
  const pb::Request request = PlanOver(region_, "SELECT g, v + 0 FROM t");
  const Pages unchanged = CompareWithBlocks(region_, request, rows);
  EXPECT_EQ(std::pair(unchanged.rows_cached, unchanged.blocks_read), std::pair(rows.size(), 0UL));
  region_.Add(0, {{KeyOf(252), "v", "7", 2}, {KeyOf(502), "", "", 2, 0, CellType::kDeleteFamily}},
              false);
  EXPECT_LT(CompareWithBlocks(region_, request, rows).blocks_read, 8);
}

TEST_F(WarmRegion, SettlesScatteredChangesFromSegments) {
  region_.Add(0, Scattered(2), false);
  Ask();
  const Pages pages = Ask();
  EXPECT_EQ(pages.rows_cached, pages.rows_read);
  EXPECT_LT(pages.blocks_read, 10);
  const Pages grouped = Ask("SELECT g, count(*), sum(v + 0) FROM t GROUP BY 1");
  EXPECT_EQ(grouped.rows_cached, pages.rows_read);
}

TEST_F(WarmRegion, SettlesChangesThatAreOlderThanTheMarkersOfOtherRows) {
  region_.Add(0, Scattered(50));
  region_.Add(0, Scattered(2), false);
  Ask();
  const Pages pages = Ask();
  EXPECT_EQ(pages.rows_cached, pages.rows_read);

  region_.Add(0, {{KeyOf(150), "v", "hidden by the marker", 3, 10}}, false);
  const Pages hidden = Ask();
  EXPECT_GT(hidden.rows_cached, kRows / 2);
  EXPECT_LT(hidden.rows_cached, hidden.rows_read);
}

TEST_F(WarmRegion, FoldsAFlushInWithoutReadingTheOlderFile) {
  region_.Add(0, Scattered(2), false);
  Ask();
  region_.Flush();
  const Pages first = Ask();
  EXPECT_EQ(first.rows_cached, first.rows_read);
  EXPECT_LT(first.blocks_read, 10);
  EXPECT_EQ(Ask().blocks_read, 0);
}

TEST_F(WarmRegion, AppliesATtlToEachQuery) {
  region_.Add(0, Scattered(50));
  region_.state.families[0].ttl_ms = 100;
  for (const int now : {90, 120}) {
    region_.state.now_ms = now;
    Ask();
    const Pages pages = Ask();
    EXPECT_EQ(pages.rows_cached, now == 90 ? kRows : kRows / 200);
    EXPECT_EQ(pages.blocks_read, 0);
  }
}

TEST_F(WarmRegion, FailsOnlyTheQueriesThatMeetABadCell) {
  region_.Add(0, {{KeyOf(5), "v", "five", 2}});
  region_.store.runs.clear();
  const std::string message = R"(row '1000005', column d:v: the value 'five' is not a number)";
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Ask().error.substr(0, message.size()), message);
  EXPECT_EQ(Ask("SELECT v + 0 FROM t WHERE g = '0'").rows_cached, kRows);
}

}  // namespace
}  // namespace harrow::test
