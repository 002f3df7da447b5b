// The merge and the read rules, against a model that looks at every pair of cells.
// tests/system/test_differential.py holds them against HBase itself.
#include <gtest/gtest.h>

#include <map>

#include "scan/scanner.h"
#include "support/cells.h"
#include "support/random.h"

namespace harrow::test {
namespace {

using Visible = std::map<std::tuple<std::string, size_t, std::string>, OwnedCell>;

bool Hides(const OwnedCell& marker, const OwnedCell& put) {
  const bool whole_family =
      marker.type == CellType::kDeleteFamily || marker.type == CellType::kDeleteFamilyVersion;
  const bool up_to =
      marker.type == CellType::kDeleteFamily || marker.type == CellType::kDeleteColumn;
  return marker.type != CellType::kPut && marker.row == put.row &&
         (whole_family || marker.qualifier == put.qualifier) &&
         (up_to ? marker.timestamp >= put.timestamp : marker.timestamp == put.timestamp);
}

// `cells` are in the order of their files.
void AddVisible(Cells cells, size_t family, const Snapshot& snapshot,
                const scan::ReadOptions& options, Visible& visible) {
  const auto in_time = [&](const OwnedCell& cell) {
    return cell.timestamp >= options.time_from_ms && cell.timestamp < options.time_to_ms;
  };
  std::erase_if(cells, [&](const OwnedCell& cell) {
    return cell.sequence > snapshot.read_point ||
           (snapshot.families[family].keep_deleted && !in_time(cell));
  });
  for (const OwnedCell& put : cells) {
    const auto hides = [&](const OwnedCell& marker) { return Hides(marker, put); };
    if (put.type != CellType::kPut || !in_time(put) || std::ranges::any_of(cells, hides)) continue;
    OwnedCell& best = visible.try_emplace({put.row, family, put.qualifier}, put).first->second;
    if (!best.Precedes(put)) best = put;
  }
}

Cells ClashingCells(Random& random) {
  Cells cells(random.Below(150));
  for (OwnedCell& cell : cells) {
    const CellType marker = random.OneOf({CellType::kDelete, CellType::kDeleteColumn,
                                          CellType::kDeleteFamily, CellType::kDeleteFamilyVersion});
    cell = {"r" + random.Text(3, "abc"),
            random.Text(2, "xy"),
            random.Text(5),
            random.Below(6),
            static_cast<uint64_t>(random.Below(4)),
            random.Below(8) == 0 ? marker : CellType::kPut};
  }
  return AsStored(std::move(cells));
}

struct Collector {
  std::vector<Visible::value_type> cells;
  size_t plain_cells = 0;

  void BeginRow(std::string_view) {}
  void Add(size_t family, const Cell& cell) {
    cells.push_back(
        {{std::string(cell.row), family, std::string(cell.qualifier)}, OwnedCell::Of(cell)});
  }
  void AddRows(size_t family, std::span<const Cell> whole, size_t rows) {
    EXPECT_EQ(std::ranges::count(whole, Step::kNewRow, &Cell::step), rows);
    plain_cells += whole.size();
    scan::AddEach(family, whole, *this);
  }
  static bool Full() { return false; }
};

TEST(Scanner, AgreesWithTheModelInPagesOfAnySize) {
  size_t compared = 0;
  size_t plain_cells = 0;
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Snapshot snapshot{.families = {{.name = "a"}, {.name = "b", .keep_deleted = true}},
                            .read_point = random.OneOf<uint64_t>({2, 3})};
    const scan::ReadOptions options{random.OneOf({0, 2}), random.OneOf<int64_t>({4, kEndOfTime})};
    FileRegion region(snapshot);
    Visible expected;
    for (size_t family = 0; family < 2; ++family) {
      Cells all;
      for (int files = random.Below(4); files > 0; --files) {
        const Cells cells = ClashingCells(random);
        region.AddFile(family, cells,
                       {.encoding = random.OneOf({Encoding::kNone, Encoding::kFastDiff}),
                        .block_bytes = random.OneOf<size_t>({100, 10'000})});
        all.insert(all.end(), cells.begin(), cells.end());
      }
      AddVisible(all, family, snapshot, options, expected);
    }
    std::vector<KeyRange> chosen = {{random.OneOf({"", "ra", "rbb"}), random.OneOf({"", "rc"})}};
    for (int i = random.Below(6); i > 0; --i) {
      chosen.push_back(KeyRange::Row("r" + random.Text(3, "abc")));
    }
    const KeyRanges ranges = Unite(chosen);
    std::erase_if(expected, [&](const auto& it) {
      return Intersect(ranges, {KeyRange::Row(it.second.row)}).empty();
    });

    Collector collector;
    for (std::optional<std::string> next = ""; next;) {
      scan::Scanner page(region, options, random.OneOf({1, 5, 1000}));
      next = page.Scan(Intersect(ranges, {{*next, ""}}), collector);
    }
    ASSERT_TRUE(std::ranges::equal(collector.cells, expected)) << "seed " << seed;
    compared += expected.size();
    plain_cells += collector.plain_cells;
  }
  EXPECT_GT(plain_cells, 100);
  EXPECT_GT(compared, 10'000);
}

TEST(Scanner, HeedsOneColumnAsIfItHadReadAll) {
  size_t all_cells = 0;
  size_t heeded_cells = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    FileRegion region;
    for (int files = random.Below(3); files >= 0; --files) {
      region.AddFile(0, ClashingCells(random), {.encoding = Encoding::kNone, .block_bytes = 1000});
    }
    const auto scan = [&](std::string_view only, size_t& shown) {
      Collector collector;
      scan::Scanner scanner(region, scan::ReadOptions{});
      scanner.ProjectOnto(only);
      scanner.Scan({KeyRange{}}, collector);
      shown += collector.cells.size();
      std::vector<OwnedCell> cells;
      for (const auto& [key, cell] : collector.cells) {
        if (cell.qualifier == "x") cells.push_back(cell);
      }
      return cells;
    };
    ASSERT_EQ(scan("x", heeded_cells), scan("", all_cells)) << "seed " << seed;
  }
  EXPECT_LT(heeded_cells, all_cells * 3 / 4);
}

}  // namespace
}  // namespace harrow::test
