#pragma once

#include <span>
#include <string_view>

#include "base/arena.h"
#include "column/vector.h"

namespace harrow {

// Writes each row of some vectors as a list of values.
class RowEncoder {
 public:
  // As keys, rows that are equal in SQL get equal bytes, at the cost of trailing zeros.
  enum class Form { kAsItIs, kKey };

  explicit RowEncoder(Form form) : form_(form) {}

  // One string for each of `rows`, valid until the next call.
  std::span<const std::string_view> Encode(Columns vectors, Rows rows);

 private:
  Form form_;
  Arena bytes_;
  PerRow<std::string_view> encoded_;
};

// Undoes that. Takes the first values of each of `rows` off its front, and puts them in the first
// rows of `out`. Their text points where `rows` did.
void DecodeRows(std::span<std::string_view> rows, std::span<Vector> out);

}  // namespace harrow
