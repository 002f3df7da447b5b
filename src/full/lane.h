// Values on their way between Harrow and DuckDB. A column of DuckDB's has one type for all its
// rows, where each of Harrow's exact numbers has its own scale, and its text need not be UTF-8.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "base/decimal.h"
#include "column/type.h"

namespace harrow::full {

inline constexpr size_t kLaneRows = 512;
inline constexpr int kMostDigitsIn64Bits = 18;

// A type of Harrow's, made as definite as DuckDB needs.
struct Shape {
  // Those of sql::TextOrigin.
  enum class Origin { kTyped, kRowKey, kUntyped };

  Type type = Type::kText;  // Never kBytes.
  // Of exact numbers, as in decimal(precision, scale). A precision of 0 is an integer of 64 bits.
  int precision = 0;
  int scale = 0;
  // Of text.
  bool binary = false;  // It need not be UTF-8.
  Origin origin = Origin::kTyped;
  bool in_key = false;

  bool wide() const { return precision > kMostDigitsIn64Bits; }
  bool untyped() const { return type == Type::kText && origin == Origin::kUntyped; }
  bool operator==(const Shape&) const = default;
};

// Up to kLaneRows values of one column. Its shape says which list has them. It does not own its
// text.
struct Lane {
  explicit Lane(const Shape& of) : shape(of) {
    if (shape.type == Type::kText) {
      texts.resize(kLaneRows);
    } else if (shape.type == Type::kReal) {
      reals.resize(kLaneRows);
    } else if (shape.wide()) {
      wide_units.resize(kLaneRows);
    } else {
      units.resize(kLaneRows);
    }
  }

  Shape shape;
  std::array<bool, kLaneRows> valid{};
  std::vector<int64_t> units;  // Booleans, times and intervals too, counted as column/type.h says.
  std::vector<Int128> wide_units;
  std::vector<double> reals;
  std::vector<std::string_view> texts;
};

}  // namespace harrow::full
