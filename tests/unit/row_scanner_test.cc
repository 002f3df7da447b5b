// The scanner of rows, against the scanner of cells.
#include "scan/row_scanner.h"

#include <gtest/gtest.h>

#include "support/cells.h"
#include "support/random.h"
#include "support/rows.h"

namespace harrow::test {
namespace {

// Keys and qualifiers tie in their first bytes, end early, and differ only in trailing zeros.
std::string TrickyBytes(Random& random, int longest) {
  const std::string stem = random.OneOf({"", "abcdef", "abcdefgh", "abcdefghijklmnopq"});
  return (random.Below(20) == 0 ? std::string(random.OneOf({8, 40}), '\xFF') : stem) +
         random.Text(longest, {"\0a\xFF", 3});
}

Cells TrickyCells(Random& random, int markers_per_100) {
  Cells cells;
  const int times = random.OneOf({3, 1000});
  for (int rows = random.Below(random.OneOf({20, 1500})); rows > 0; --rows) {
    const std::string row = "r" + TrickyBytes(random, 3) + TrickyBytes(random, 2);
    for (int count = random.Below(50) == 0 ? 100 : random.Below(5); count > 0; --count) {
      OwnedCell& cell = cells.emplace_back(
          OwnedCell{row, TrickyBytes(random, 1), random.Text(random.OneOf({1, 200}), "xy"),
                    random.Below(times), static_cast<uint64_t>(random.Below(4) * 100)});
      if (random.Below(100) >= markers_per_100) continue;
      cell.type = static_cast<CellType>(random.OneOf({8, 10, 12, 14}));
    }
  }
  return AsStored(std::move(cells));
}

pb::Query TrickyQuery(Random& random) {
  pb::Query query;
  for (int count = random.OneOf({0, 1, 3, 20}); count > 0; --count) {
    pb::Column column;
    column.set_family(random.OneOf({"a", "a", "b", "absent"}));
    column.set_qualifier(TrickyBytes(random, 1));
    expr::InputOf(column, query);
    column.set_time(true);
    if (random.Below(2) == 0) expr::InputOf(column, query);
  }
  query.set_batch_rows(random.OneOf({0, 0, 1, 50}));
  return query;
}

TEST(RowScanner, GivesTheRowsThatTheScannerOfCellsGives) {
  size_t compared = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    FileRegion region({.families = {{.name = "a", .versions = 2},
                                    {.name = "b",
                                     .min_versions = random.Below(2),
                                     .ttl_ms = random.OneOf<int64_t>({999, kEndOfTime}),
                                     .keep_deleted = true}},
                       .read_point = random.OneOf<uint64_t>({200, 300}),
                       .now_ms = 1000});
    const int markers = random.OneOf({0, 2, 20});
    for (int files = random.Below(7); files > 0; --files) {
      region.AddFile(random.OneOf({0, 0, 1}), TrickyCells(random, markers),
                     {.encoding = random.OneOf({Encoding::kNone, Encoding::kFastDiff}),
                      .block_bytes = random.OneOf<size_t>({300, 10'000, 1'000'000})});
    }
    std::vector<KeyRange> chosen = {{random.OneOf({"", "ra", "rb"}), random.OneOf({"", "rabd"})}};
    for (int i = random.Below(30); i > 0; --i) {
      chosen.push_back(KeyRange::Row("r" + TrickyBytes(random, 2)));
    }
    const KeyRanges ranges = Unite(chosen);
    const scan::ReadOptions options{random.OneOf({0, 0, 1}),
                                    random.OneOf<int64_t>({2, kEndOfTime})};
    const pb::Query query = TrickyQuery(random);

    RowCollector expected(region.snapshot(), query);
    scan::Scanner(region, options).Scan(ranges, expected);
    RowCollector got(region.snapshot(), query);
    uint64_t rows_read = 0;
    for (std::optional<std::string> next = ""; next;) {
      const uint64_t most = random.OneOf({1, 70, 100'000});
      got.full = random.Below(3) == 0;
      scan::RowScanner page(region, options, got, most);
      next = page.Scan(Intersect(ranges, {{*next, ""}}));
      ASSERT_LE(page.rows_read(), most);
      rows_read += page.rows_read();
    }
    ASSERT_TRUE(got.Finish() == expected.Finish()) << "seed " << seed;
    ASSERT_EQ(rows_read, got.Finish().size());
    compared += rows_read;
  }
  EXPECT_GT(compared, 20'000);
}

TEST(RowScanner, MergesTheCellsOfFewRows) {
  constexpr int kRows = 20'000;
  std::array<Cells, 3> files;
  for (const OwnedCell& cell : NumberedRows(kRows, 3)) {
    const int n = std::stoi(cell.row);
    files.at(n % 2).push_back(cell);
    if (n % 3 == 0) files[2].push_back({cell.row, cell.qualifier, "newer", 2});
  }
  FileRegion region;
  region.AddFile(0, files[0], {.encoding = Encoding::kNone});
  region.AddFile(0, files[2]);
  region.AddFile(0, files[1]);
  pb::Query query;
  expr::InputOf(expr::ParseColumn("d:v"), query);
  ASSERT_TRUE(scan::RowScanner::Reads(region.snapshot(), {region.snapshot(), query}));
  RowCollector got(region.snapshot(), query);
  scan::RowScanner scanner(region, {}, got);
  scanner.Scan({KeyRange{}});
  const std::vector<Row>& rows = got.Finish();
  ASSERT_EQ(rows.size(), kRows);
  EXPECT_EQ(ValueToText(View(rows[1][1])), "1");
  EXPECT_EQ(ValueToText(View(rows[2][1])), "newer");
  EXPECT_LT(scanner.cells_merged(), kRows / 100);
}

}  // namespace
}  // namespace harrow::test
