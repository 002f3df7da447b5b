#include "column/row_encoder.h"

#include <algorithm>
#include <numeric>

#include "base/allowance.h"

namespace harrow {

std::span<const std::string_view> RowEncoder::Encode(std::span<const Vector* const> vectors,
                                                     Rows rows) {
  PerRow<size_t> room;
  std::fill_n(room.begin(), rows.size(), vectors.size() * kMaxValueOverhead);
  for (const Vector* vector : vectors) {
    if (vector->type() != pb::TEXT) continue;
    const auto& text = vector->values<std::string_view>();
    for (size_t i = 0; i < rows.size(); ++i) {
      room[i] += vector->valid()[rows[i]] ? text[rows[i]].size() : 0;
    }
  }

  bytes_.Clear();
  const size_t size = std::reduce(room.begin(), room.begin() + rows.size());
  Allowance::CheckText(size);
  char* start = bytes_.Allocate(size);
  PerRow<char*> ends;
  for (size_t i = 0, at = 0; i < rows.size(); at += room[i++]) ends[i] = start + at;

  const bool as_key = form_ == Form::kKey;
  for (const Vector* vector : vectors) {
    WithType(vector->type(), [&]<class T>(T) {
      const auto& values = vector->values<T>();
      const auto& valid = vector->valid();
      for (size_t i = 0; i < rows.size(); ++i) {
        const T& value = values[rows[i]];
        ends[i] = valid[rows[i]] ? PutValue(ends[i], as_key ? Canonical(value) : value)
                                 : PutValue(ends[i], Null{});
      }
    });
  }
  for (size_t i = 0; i < rows.size(); start += room[i++]) encoded_[i] = {start, ends[i]};
  return std::span(encoded_).first(rows.size());
}

}  // namespace harrow
