#include "column/wire_form.h"

#include <gtest/gtest.h>

#include "support/vectors.h"

namespace harrow::test {
namespace {

constexpr std::array kAllTypes = {pb::TEXT, pb::BOOLEAN, pb::DECIMAL, pb::DECIMAL, pb::DOUBLE};

TEST(WireForm, ABatchReadsBackAndNoPartOfOneDoes) {
  Random random(1);
  std::vector<Vector> read(kAllTypes.begin(), kAllTypes.end());
  for (int round = 0; round < 300; ++round) {
    const size_t count = random.OneOf<size_t>({1, 8, 9, kBatchRows});
    std::deque<Row> values;
    std::vector<Vector> vectors;
    vectors.reserve(kAllTypes.size());
    for (const pb::Type type : kAllTypes) {
      vectors.push_back(VectorOf(type, values.emplace_back(RandomValues(type, count, random))));
    }
    const std::vector<uint16_t> rows = RandomRows(count, random);
    if (rows.empty()) continue;
    std::string bytes;
    AppendBatch(ColumnsOf(vectors), rows, bytes);
    ByteReader in(bytes);
    ASSERT_EQ(ReadBatch(in, read), rows.size());
    EXPECT_TRUE(in.empty());
    for (size_t column = 0; column < read.size(); ++column) {
      for (size_t i = 0; i < rows.size(); ++i) {
        ASSERT_EQ(Spelled(read[column].Get(i)), Spelled(View(values[column][rows[i]])));
      }
    }
    ByteReader cut(std::string_view(bytes).substr(0, random.Below(static_cast<int>(bytes.size()))));
    EXPECT_THROW(ReadBatch(cut, read), Error);
  }
}

TEST(WireForm, ADictionarySendsEachUsedEntryOnce) {
  const Row entries = {Null(), std::string("unused secret"), std::string(100, 'a'), std::string()};
  const Vector table = VectorOf(pb::TEXT, entries);
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    PerRow<uint16_t> codes;
    for (uint16_t& code : codes) code = round == 0 ? 0 : random.OneOf<uint16_t>({0, 2, 3});
    Vector vector(pb::TEXT);
    vector.SetDictionary({&table, codes.data(), entries.size(), &table});
    const std::vector<uint16_t> rows = RandomRows(kBatchRows, random);
    std::string bytes;
    AppendBatch(std::array<const Vector*, 1>{&vector}, rows, bytes);
    EXPECT_LT(bytes.size(), 2 * kBatchRows);
    EXPECT_EQ(bytes.find("secret"), std::string::npos);
    std::array read{Vector(pb::TEXT)};
    ByteReader in(bytes);
    ASSERT_EQ(ReadBatch(in, read), rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      ASSERT_EQ(read[0].Get(i), View(entries[codes[rows[i]]]));
    }
  }
}

TEST(WireForm, NumbersTakeTheBytesOfTheirRange) {
  Row values;
  for (size_t row = 0; row < kBatchRows; ++row) values.emplace_back(Decimal{INT64_MAX - row / 2});
  const Vector vector = VectorOf(pb::DECIMAL, values);
  std::string bytes;
  AppendBatch(std::array{&vector}, FirstRows(kBatchRows), bytes);
  EXPECT_LT(bytes.size(), kBatchRows + 32);
  std::array other{Vector(pb::DOUBLE)};
  ByteReader in(bytes);
  EXPECT_THROW(ReadBatch(in, other), Error);
}

}  // namespace
}  // namespace harrow::test
