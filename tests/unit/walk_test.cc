// A walk's hops, on peers that change, fail and cut pages short, against peers that do not.
// tests/system/test_walks.py holds the answers against a plain search.
#include <gtest/gtest.h>

#include "protocol/wire.h"
#include "serve/serve.h"
#include "sql/planner.h"
#include "support/cached_region.h"
#include "support/random.h"
#include "walk/edges.h"
#include "walk/plan.h"
#include "walk/vertex_table.h"
#include "walk/walker.h"

namespace harrow::test {
namespace {

class ShiftingPeers : public Peers {
 public:
  // With no `random`, there is one shard and no trouble.
  ShiftingPeers(Region& region, Random* random) : region_(region), random_(random) {}

  const std::vector<Shard>& Locate(const std::string&) override { return shards_; }

  void Forget(const std::string&) override {
    shards_ = {{}};
    for (const char* cut : {"ab", "ba", "bab", "bac", "cc"}) {
      if (random_->Below(2) == 0) continue;
      shards_.back().range.stop = cut;
      shards_.push_back({{cut, ""}, random_->OneOf({"one", "two"})});
    }
  }

  int batches_per_server(const std::string&) override { return 2; }

  std::vector<std::vector<pb::Reply>> Run(const std::string&, std::vector<Batch> batches) override {
    std::vector<std::vector<pb::Reply>> all;
    for (Batch& batch : batches) {
      if (random_ != nullptr) batch.resize(1 + random_->Below(static_cast<int>(batch.size())));
      std::ranges::transform(batch, std::back_inserter(all.emplace_back()),
                             std::bind_front(&ShiftingPeers::Answer, this));
    }
    return all;
  }

  int pages_ending_in_a_row = 0;
  uint64_t rows_read = 0;
  uint64_t rows_cached = 0;
  std::function<void(pb::Reply&)> tamper = [](pb::Reply&) {};

 private:
  pb::Reply Answer(Call& call) {
    const KeyRanges ranges = RangesOf(call.request);
    EXPECT_EQ(Intersect(ranges, {call.shard.range}), ranges);
    pb::Reply reply;
    if (random_ == nullptr) {
      reply = Serve(call.request, region_);
    } else if (random_->Below(12) == 0) {
      SetError({Code::kUnavailable, "moved"}, reply);
    } else {
      call.request.set_page_rows(random_->Below(4));
      reply = Serve(call.request, region_, {.bytes = random_->OneOf<size_t>({1, 12, 1000})});
    }
    pages_ending_in_a_row += static_cast<int>(reply.edges().has_last_qualifier());
    rows_read += reply.rows_read();
    rows_cached += reply.rows_cached();
    tamper(reply);
    return reply;
  }

  Region& region_;
  Random* random_;
  std::vector<Shard> shards_ = {{}};
};

// Each edge is a qualifier of its vertex's row, and a row of its own.
void AddGraph(Random& random, FileRegion& region) {
  const auto vertex = [&] {
    return std::string{random.OneOf({'a', 'b', 'c'}), random.OneOf({'a', 'b', 'c'})};
  };
  for (size_t file = 0; file < 4; ++file) {
    Cells cells;
    for (int i = 0; i < 15; ++i) {
      cells.push_back(file < 2 ? OwnedCell{vertex(), vertex()} : OwnedCell{vertex() + vertex()});
    }
    region.AddFile(0, AsStored(std::move(cells)), {.block_bytes = 60});
  }
}

class PlannerWithConditions : public walk::Planner {
 public:
  PlannerWithConditions() : Planner("t") {}

 protected:
  pb::Query EdgeFilter(const std::string& where) override {
    const sql::RowChoice choice{.conditions = {sql::ParseCondition(where)},
                                .columns = {"rowkey", "neighbour"},
                                .key_column = "neighbour"};
    return sql::PlanRows(choice, {.name = "edge", .families = {"edge"}}).request.query();
  }
};

std::string Outcome(const Walk& walk, Peers& peers, pb::Request request = {}) {
  *request.mutable_walk() = PlannerWithConditions().Plan(walk);
  const pb::Reply reply = walk::Coordinate(request, peers);
  std::string outcome = reply.walked().found();
  for (const auto& cut : reply.walked().cuts()) outcome += cut.SerializeAsString();
  return outcome;
}

TEST(Walk, GivesOneAnswerWhateverItsPagesAndShards) {
  size_t compared = 0;
  int pages_ending_in_a_row = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    FileRegion region;
    AddGraph(random, region);
    const Walk walk{.starts = {"aa", "ba"},
                    .steps = {{.source = "d"}, {.layout = Walk::Layout::kKeys}},
                    .hops = 3,
                    .find = Walk::Find::kPaths,
                    .max_degree = random.OneOf<uint64_t>({2, Walk::kNoLimit})};
    ShiftingPeers steady(region, nullptr);
    ShiftingPeers shifting(region, &random);
    shifting.Forget("t");
    const std::string expected = Outcome(walk, steady);
    ASSERT_EQ(Outcome(walk, shifting), expected) << "seed " << seed;
    compared += expected.size();
    pages_ending_in_a_row += shifting.pages_ending_in_a_row;
  }
  EXPECT_GT(compared, 10'000);
  EXPECT_GT(pages_ending_in_a_row, 100);
}

std::string VertexOf(Random& random, int vertices) {
  const int number = random.Below(vertices);
  return static_cast<char>('a' + number % 3) + std::to_string(number);
}

void Warm(Region& region) {
  pb::Request fill;
  fill.add_ranges();
  for (const cache::Recipe& it : walk::EdgeRecipes(true)) {
    fill.mutable_fill()->add_segments(it.name());
  }
  for (const auto kind : {cache::Kind::NEWEST, cache::Kind::SPREAD}) {
    fill.mutable_fill()->add_segments(cache::Recipe::Of(kind).name());
  }
  EXPECT_TRUE(Serve(fill, region).filled());
}

Cells SomeEdges(Random& random, int count, int64_t time, bool with_markers) {
  Cells cells;
  for (int i = 0; i < count; ++i) {
    const auto type = with_markers && random.Below(2) == 0
                          ? static_cast<CellType>(random.OneOf({8, 12, 12, 14}))
                          : CellType::kPut;
    cells.push_back({VertexOf(random, 90),
                     type == CellType::kDeleteFamily ? "" : VertexOf(random, 99),
                     type == CellType::kPut ? std::to_string(random.Below(9)) : "",
                     time + random.Below(2), 0, type});
  }
  return AsStored(std::move(cells));
}

TEST(Walk, TheCacheNeverChangesAnAnswer) {
  uint64_t read = 0;
  uint64_t cached = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    CachedRegion region({{.name = "d", .ttl_ms = random.OneOf<int64_t>({kEndOfTime, 100})}});
    region.Add(0, SomeEdges(random, 400, 10, false));
    region.Add(0, SomeEdges(random, 10, 2, false));
    Warm(region);
    for (int step = 0; step < 6; ++step) {
      region.state.now_ms = random.OneOf({50, 105});
      if (random.Below(2) == 0) region.Add(0, SomeEdges(random, 8, 12 + step, true), step % 2 == 0);
      if (random.Below(4) == 0) Warm(region);
      const Walk walk{
          .starts = {VertexOf(random, 90), VertexOf(random, 90)},
          .steps = {{.source = "d", .edge_where = random.OneOf({"", "", "value > 1"})}},
          .hops = 4,
          .find = random.OneOf({Walk::Find::kWithin, Walk::Find::kEnds, Walk::Find::kPaths}),
          .max_degree = random.OneOf<uint64_t>({3, Walk::kNoLimit, Walk::kNoLimit})};
      pb::Request request;
      if (random.Below(4) == 0) request.set_time_to_ms(13);
      ShiftingPeers peers(region, random.Below(3) == 0 ? &random : nullptr);
      const std::string got = Outcome(walk, peers, request);
      read += peers.rows_read;
      cached += peers.rows_cached;
      request.set_no_cache(true);
      ShiftingPeers plain(region, nullptr);
      ASSERT_EQ(got, Outcome(walk, plain, request)) << "seed " << seed << ", step " << step;
      EXPECT_EQ(plain.rows_cached, 0);
    }
  }
  EXPECT_GT(cached, read / 2);
}

TEST(Walk, AHubComesFromBlocksAmongRowsFromTheCache) {
  constexpr int kSpokes = 30'000;
  Cells cells;
  for (const char* row : {"a", "b", "d", "e"}) cells.push_back({row, std::string(row) + "2"});
  for (int i = 0; i < kSpokes; ++i) cells.push_back({"c", "spoke " + std::to_string(i)});
  CachedRegion region;
  region.Add(0, AsStored(std::move(cells)));
  Warm(region);
  EXPECT_LT(region.store.bytes(), 100'000);
  pb::Request request;
  *request.mutable_walk() = walk::Planner("t").Plan(
      {.starts = {"a", "b", "c", "d", "e"}, .steps = {{.source = "d"}}, .count = true});
  ShiftingPeers peers(region, nullptr);
  EXPECT_EQ(walk::Coordinate(request, peers).walked().count(), kSpokes + 4);
  EXPECT_EQ(std::pair(peers.rows_read, peers.rows_cached), std::pair(5UL, 4UL));
}

TEST(Walk, APageListsANeighbourOfManyRowsOnce) {
  Cells cells;
  Walk walk{.steps = {{.source = "d"}}, .count = true};
  for (int row = 1000; row < 1500; ++row) {
    walk.starts.push_back(std::to_string(row));
    for (int to = 0; to < 20; ++to) {
      cells.push_back({walk.starts.back(), std::to_string(row % 50 + to)});
    }
  }
  CachedRegion region;
  region.Add(0, AsStored(std::move(cells)));
  ShiftingPeers peers(region, nullptr);
  const auto run = [&](Walk::Find find) {
    walk.find = find;
    pb::Request request;
    *request.mutable_walk() = walk::Planner("t").Plan(walk);
    return walk::Coordinate(request, peers).walked();
  };
  const pb::Walked ends = run(Walk::Find::kEnds);
  const pb::Walked paths = run(Walk::Find::kPaths);
  EXPECT_EQ(std::pair(ends.count(), paths.count()), std::pair(69UL, 10'000UL));
  EXPECT_LT(ends.bytes(), paths.bytes() / 20);
}

TEST(VertexTable, NumbersKeysOfAnySizeAsAMapDoes) {
  Random random(1);
  walk::VertexTable table;
  std::map<std::string, uint32_t> numbers;
  for (int i = 0; i < 30'000; ++i) {
    const std::string key = random.Text(14, std::string_view("\0a", 2));
    const bool known = numbers.contains(key);
    const uint32_t number = numbers.try_emplace(key, numbers.size()).first->second;
    ASSERT_EQ(table.NumberOf(key), known ? std::optional(number) : std::nullopt);
    ASSERT_EQ(table.Add(key), number);
    ASSERT_EQ(table.key(number), key);
  }
  EXPECT_GT(table.size(), 5000);
}

TEST(Walk, FindsTheSamePathFromBothEndsAndReadsLess) {
  std::array<uint64_t, 2> read{};
  size_t paths = 0;
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    // A reverse edge that has no edge costs time, but changes nothing.
    const bool false_reverses = seed % 3 == 0;
    Cells cells;
    for (int i = 0; i < 1000; ++i) {
      const std::string from = VertexOf(random, 400);
      const std::string to = VertexOf(random, 400);
      if (!false_reverses || i % 10 != 0) cells.push_back({from, "to:" + to});
      cells.push_back({to, "from:" + from});
    }
    CachedRegion region;
    region.Add(0, AsStored(std::move(cells)));
    for (int i = 0; i < 10; ++i) {
      Walk walk{.starts = {VertexOf(random, 400), VertexOf(random, 400)},
                .steps = {{.source = "d", .label_end = ":", .label = "to"}},
                .hops = random.OneOf({1, 4, 20}),
                .to = VertexOf(random, 400)};
      std::array peers = {ShiftingPeers(region, nullptr), ShiftingPeers(region, nullptr)};
      const std::string expected = Outcome(walk, peers[0]);
      walk.reverse = {.source = "d", .label_end = ":", .label = "from"};
      ASSERT_EQ(Outcome(walk, peers[1]), expected) << "seed " << seed;
      paths += expected.empty() ? 0 : 1;
      for (size_t way = 0; way < 2 && !false_reverses; ++way) {
        read.at(way) += peers.at(way).rows_read;
      }
    }
  }
  EXPECT_GT(paths, 80);
  EXPECT_LT(read[1], read[0] / 2);
}

TEST(Walk, RefusesAPageThatIsNotTheOneOwed) {
  Random random(1);
  FileRegion region;
  AddGraph(random, region);
  for (const KeyRange& covered : {KeyRange{"ab", "b"}, {"aa", "aa"}, {"aa", "z"}, {"aa", ""}}) {
    ShiftingPeers peers(region, nullptr);
    peers.tamper = [&](pb::Reply& page) { ToWire(covered, page.mutable_covered()); };
    EXPECT_THROW(Outcome({.starts = {"aa", "ba"}, .steps = {{.source = "d"}}}, peers), Error);
  }
}

}  // namespace
}  // namespace harrow::test
