// Columns of random values, as plain lists and as vectors in each of their forms.
#pragma once

#include <algorithm>
#include <deque>

#include "column/vector.h"
#include "support/random.h"

namespace harrow::test {

// The values of one column are of one sort, such as small integers or numbers near 2^63.
inline Row RandomValues(pb::Type type, size_t count, Random& random) {
  const int nulls = random.OneOf({0, 0, 1, 5});
  const int spread = random.OneOf({2, 40, 1 << 30});
  const auto centre =
      random.OneOf<Int128>({0, 0, 0, INT64_MAX - 20, INT64_MIN + 20, 3'000'000'000});
  const int scale = random.OneOf({0, 0, 2, -1});
  Row values(count);
  for (Value& value : values) {
    const int number = random.Below(spread) - spread / 2;
    if (random.Below(10) < nulls) continue;
    if (type == pb::TEXT) value = random.Text(spread == 2 ? 1 : 20, "ab\xC3");
    if (type == pb::BOOLEAN) value = number % 2 == 0;
    if (type == pb::DOUBLE) value = number / 8.0;
    if (type == pb::DECIMAL) value = Decimal{centre + number, scale < 0 ? random.Below(3) : scale};
  }
  return values;
}

// All of the first `count` rows, or some.
inline std::vector<uint16_t> RandomRows(size_t count, Random& random) {
  std::vector<uint16_t> rows(FirstRows(count).begin(), FirstRows(count).end());
  const int dropped = random.OneOf({0, 0, 1, 9});
  std::erase_if(rows, [&](uint16_t) { return random.Below(10) < dropped; });
  return rows;
}

// Its text points into the values. It is narrow if they allow it.
inline Vector VectorOf(pb::Type type, std::span<const Value> values) {
  Vector vector(type);
  for (size_t row = 0; row < values.size(); ++row) vector.Set(row, View(values[row]));
  vector.TryNarrow(FirstRows(values.size()));
  return vector;
}

// Tells 1.5 from 1.50, as == does not.
inline std::string Spelled(const ValueView& value) {
  return std::to_string(value.index()) + ":" + ValueToText(value);
}

}  // namespace harrow::test
