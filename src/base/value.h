// SQL values, and the bytes that stand for them in group keys, plans and replies.
//
//   tag  value                      then
//   0    NULL
//   1    boolean                    u8
//   2    decimal that fits 64 bits  u8 scale, i64 units
//   3    any other decimal          u8 scale, i128 units
//   4    double                     f64
//   5    text of up to 255 bytes    u8 size, bytes
//   6    any other text             u32 size, bytes
//
// Numbers are little-endian. A value ends itself, so a list is its values one after another.
#pragma once

#include <cmath>
#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/byte_reader.h"
#include "base/decimal.h"

namespace harrow {

using Null = std::monostate;
using Value = std::variant<Null, bool, Decimal, double, std::string>;
using ValueView = std::variant<Null, bool, Decimal, double, std::string_view>;
using Row = std::vector<Value>;

enum ValueTag : char { kNullTag, kBoolTag, kSmallTag, kWideTag, kDoubleTag, kShortTag, kLongTag };

// The most that a value takes, beyond the bytes of its text.
inline constexpr size_t kMaxValueOverhead = 18;

// Each writes one value and returns its end.
inline char* PutValue(char* out, Null) { return StoreNative(out, kNullTag); }
inline char* PutValue(char* out, bool value) {
  return StoreNative(StoreNative(out, kBoolTag), value);
}
inline char* PutValue(char* out, double value) {
  return StoreNative(StoreNative(out, kDoubleTag), value);
}
inline char* PutValue(char* out, const Decimal& value) {
  const auto small = static_cast<int64_t>(value.units);
  out = StoreNative(out, small == value.units ? kSmallTag : kWideTag);
  out = StoreNative(out, static_cast<uint8_t>(value.scale));
  return small == value.units ? StoreNative(out, small) : StoreNative(out, value.units);
}
inline char* PutValue(char* out, std::string_view text) {
  out = text.size() <= UINT8_MAX
            ? StoreNative(StoreNative(out, kShortTag), static_cast<uint8_t>(text.size()))
            : StoreNative(StoreNative(out, kLongTag), static_cast<uint32_t>(text.size()));
  return CopyBytes(out, text);
}

void AppendValue(std::string& out, const ValueView& value);

// Text in the result points into the reader's bytes.
ValueView ReadValue(ByteReader& in);

// Returns the bytes of that many values.
std::string_view SkipValues(ByteReader& in, int count);

Value Own(const ValueView& view);
ValueView View(const Value& value);

// The one form of all the values that are equal to this one, fit for use as a key.
inline bool Canonical(bool value) { return value; }
inline std::string_view Canonical(std::string_view value) { return value; }
inline Decimal Canonical(const Decimal& value) {
  return value.scale == 0 ? value : value.Normalized();
}
inline double Canonical(double value) { return std::isnan(value) ? double{NAN} : value + 0.0; }

// SQL's order. As in PostgreSQL, NaN equals itself and follows every other number.
template <class T>
std::weak_ordering Order(const T& a, const T& b) {
  return a <=> b;
}
inline std::weak_ordering Order(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
  return std::weak_order(a + 0.0, b + 0.0);
}

// Reads a decimal number of any size, NaN or Infinity, and nothing else.
std::optional<double> ParseDouble(std::string_view text);

// Reads true or false in any case, 1 or 0.
std::optional<bool> ParseTruth(std::string_view text);

// The value as text. NULL gives `null`.
std::string ValueToText(const ValueView& value, std::string_view null = "NULL");

}  // namespace harrow
