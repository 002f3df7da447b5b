#include "column/key_table.h"

#include <gtest/gtest.h>

#include <map>

#include "support/random.h"

namespace harrow::test {
namespace {

TEST(KeyTable, NumbersKeysAsAMapWould) {
  Random random(1);
  KeyTable table;
  std::map<std::string, uint32_t> model;
  for (int i = 0; i < 100'000; ++i) {
    // Keys of every size that differ in few bytes, anywhere.
    std::string key(random.Below(41), '\0');
    for (int changes = random.Below(3); changes > 0 && !key.empty(); --changes) {
      key[random.Below(static_cast<int>(key.size()))] = random.OneOf({'a', '\xFF'});
    }
    ASSERT_EQ(table.Contains(key), model.contains(key));
    const uint32_t number = model.try_emplace(key, model.size()).first->second;
    ASSERT_EQ(table.Add(key), number);
    ASSERT_EQ(table.key(number), key);
  }
  EXPECT_EQ(table.size(), model.size());
  EXPECT_GT(model.size(), 10'000);
}

}  // namespace
}  // namespace harrow::test
