#include "base/sorter.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/background_sorter.h"
#include "base/sort_key.h"
#include "support/random.h"

namespace harrow::test {
namespace {

std::vector<std::string> FillSorter(auto& sorter) {
  Random random(1);
  std::vector<std::string> keys(50'000);
  for (std::string& key : keys) {
    key = random.OneOf<std::string>({"", "a start that is long"}) + random.Text(12);
    sorter.Add({key, key + "!"});
  }
  std::ranges::sort(keys);
  return keys;
}

std::vector<std::string> SortedKeys(auto& sorter) {
  std::vector<std::string> sorted;
  sorter.ForEach([&](const Sorter::Record& record) {
    EXPECT_EQ(record.data, sorted.emplace_back(record.key) + "!");
  });
  return sorted;
}

TEST(BackgroundSorter, AgreesWithASortInMemory) {
  for (const size_t memory : {40 << 20, 400 << 10, 40 << 10}) {
    BackgroundSorter sorter(memory);
    const std::vector<std::string> keys = FillSorter(sorter);
    for (int pass = 0; pass < 2; ++pass) EXPECT_EQ(SortedKeys(sorter), keys);
  }
}

TEST(Sorter, AgreesWithASortInMemoryAfterSpilling) {
  std::vector<uint64_t> spilled;
  for (const size_t memory : {400 << 10, 40 << 10}) {
    Sorter sorter(memory);
    const std::vector<std::string> keys = FillSorter(sorter);
    for (int pass = 0; pass < 2; ++pass) EXPECT_EQ(SortedKeys(sorter), keys);
    spilled.push_back(sorter.spilled_bytes());
  }
  EXPECT_GT(spilled[0], 1 << 20);
  EXPECT_GT(spilled[1], 2 * spilled[0]);  // Its runs were too many, and were merged.
}

TEST(Sorter, KeepsLittleButTheWanted) {
  constexpr size_t kWanted = 3000;
  Sorter sorter(SIZE_MAX, kWanted);
  std::vector<std::string> keys = FillSorter(sorter);
  std::vector<std::string> kept = SortedKeys(sorter);
  EXPECT_LT(kept.size(), 3 * kWanted);
  keys.resize(kWanted);
  kept.resize(kWanted);
  EXPECT_EQ(kept, keys);
}

TEST(SortKey, ComparesAsValuesDo) {
  Random random(2);
  const auto check = [&](auto make) {
    for (int i = 0; i < 20'000; ++i) {
      const auto a = make();
      const auto b = make();
      const SortOrder order{.descending = i % 2 == 0};
      std::string first;
      std::string second;
      AppendSortKey(first, a, order);
      AppendSortKey(second, b, order);
      ASSERT_EQ(first <=> second, order.descending ? Order(b, a) : Order(a, b))
          << ValueToText(a) << " " << ValueToText(b);
      ASSERT_TRUE(first == second || !first.starts_with(second));
    }
  };
  check([&] {
    const Int128 size = Int128{1} << random.OneOf({0, 7, 8, 16, 64, 120});
    return Decimal{(random.Below(41) - 20) * size + random.Below(2),
                   random.OneOf({0, 0, 1, 2, 38})};
  });
  check([&] {
    return random.OneOf({-HUGE_VAL, -1.5, -0.0, 0.0, 1e-310, 2.0, HUGE_VAL, -double{NAN}});
  });
  check([&] { return random.Text(3, std::string_view("\0\1a\xFF", 4)); });
}

}  // namespace
}  // namespace harrow::test
