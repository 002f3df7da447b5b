// The types of Apache Phoenix, but for its integers, which integer_form.h has. Its UNSIGNED numbers
// are stored as Java's.
#include "base/calendar.h"
#include "functions/centimal.h"
#include "functions/each.h"
#include "functions/schema_field.h"

namespace harrow::functions {
namespace {

// Phoenix flips the sign bit of a positive number and every bit of a negative one, then adds one.
template <class Real, class Bits>
Function PhoenixReal(Text form) {
  return {fmt::format("to_{}", form),
          {kBytes},
          kReal,
          Each([form](Call& call, Text bytes) -> Maybe<double> {
            if (bytes.size() != sizeof(Real)) return WrongSize(call, bytes, form);
            constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
            const Bits bits = LoadBig<Bits>(bytes.data()) - 1;
            const auto real = std::bit_cast<Real>((bits & kSign) != 0 ? bits ^ kSign : ~bits);
            if constexpr (std::is_same_v<Real, double>) return real;
            return AsPrinted(static_cast<float>(real));
          })};
}

// Zero is \x80. Any other number is an exponent and then its digits of base 100, each plus one. A
// negative one has the exponent inverted, each digit taken from 101, and perhaps 102 at its end.
Maybe<Decimal> ReadPhoenixDecimal(Call& call, Text bytes) {
  if (bytes.empty()) return {};
  if (bytes == "\x80") return Decimal();
  const bool negative = (bytes[0] & 0x80) == 0;
  const int exponent = ((negative ? ~bytes[0] : bytes[0]) & 0x7F) - 64;
  Text digits = bytes.substr(1);
  constexpr size_t kDigitsWithNoEnd = 20;
  const bool ended = negative && digits.ends_with(char{102});
  digits.remove_suffix(ended ? 1 : 0);
  Centimal centimal;
  for (const char digit : digits) centimal.Add(negative ? 101 - digit : digit - 1);
  const Maybe<Decimal> number = centimal.Number(negative, exponent);
  if (number && (!negative || ended || digits.size() >= kDigitsWithNoEnd - 1)) return number;
  return call.Bad("is not a DECIMAL of Phoenix's with up to 38 digits");
}

// Milliseconds in 8 bytes. A timestamp adds the nanoseconds within the millisecond, in 4 more.
template <bool kSigned, size_t kWidth>
Function PhoenixTime(Text form) {
  return {fmt::format("to_{}", form),
          {kBytes},
          kInstant,
          Each([form](Call& call, Text bytes) -> Maybe<int64_t> {
            if (bytes.size() != kWidth) return WrongSize(call, bytes, form);
            const int64_t ms = LoadBig<int64_t>(bytes.data()) ^ (kSigned ? INT64_MIN : 0);
            const uint32_t nanos = kWidth > 8 ? LoadBig<uint32_t>(bytes.data() + 8) : 0;
            if (ms < kFirstTime / 1000 || ms > kLastTime / 1000 || nanos >= 1'000'000) {
              return call.Bad(fmt::format("is not a time that to_{}() can read", form));
            }
            return ms * 1000 + nanos / 1000;
          })};
}

Maybe<bool> ReadPhoenixBoolean(Call& call, Text bytes) {
  if (bytes.size() != 1) return WrongSize(call, bytes, "phoenix_boolean");
  return (bytes[0] & 0xFE) == 0 ? Maybe<bool>(bytes[0] == 1) : call.Bad("is neither 0 nor 1");
}

Maybe<Text> ReadPhoenixChar(Text bytes) {
  const Text text = bytes.substr(0, bytes.find_last_not_of(' ') + 1);
  return text.empty() ? std::nullopt : Maybe<Text>(text);
}

// The one cell of a row of an immutable table, as SINGLE_CELL_ARRAY_WITH_OFFSETS lays it out:
//
//   the values | an offset for each | i32 where the offsets start | i32 count | u8 version
//
// Offsets take two bytes, or four if the count is negative. From version 3 on, that of a value
// which is absent is negative. In version 2 a short one has 32767 taken off, and \x00 stands for
// absent.
Maybe<Text> ReadPhoenixField(Call& call, Text cell, int64_t position) {
  constexpr size_t kTailBytes = 9;
  if (cell.empty()) return {};
  const auto bad = [&] { return call.Bad("is not the single cell of a row of Phoenix's"); };
  if (cell.size() < kTailBytes || (cell.back() != 2 && cell.back() != 3)) return bad();
  const bool old = cell.back() == 2;
  const char* tail = cell.data() + cell.size() - kTailBytes;
  const int64_t offsets = LoadBig<uint32_t>(tail);
  const int64_t count = std::abs(int64_t{LoadBig<int32_t>(tail + 4)});
  const int64_t width = LoadBig<int32_t>(tail + 4) < 0 ? 4 : 2;
  if (offsets + count * width != tail - cell.data()) return bad();
  if (position < 0 || position >= count) return {};
  const auto offset = [&](int64_t at) -> int64_t {
    if (at == count) return offsets;
    const char* bytes = cell.data() + offsets + at * width;
    return width == 4 ? LoadBig<int32_t>(bytes) : LoadBig<int16_t>(bytes) + (old ? INT16_MAX : 0);
  };
  const int64_t start = offset(position);
  const int64_t end = std::abs(offset(position + 1));
  if (start < 0 || start == end) return {};
  if (end < start || end > offsets) return bad();
  const Text value = cell.substr(start, end - start);
  if (old && value == Text("\0", 1)) {
    return call.Bad(
        "has version 2 of Phoenix's single cell, in which \\x00 may be a value or none");
  }
  return value;
}

}  // namespace

std::vector<Function> PhoenixDecoders() {
  return {
      PhoenixReal<double, uint64_t>("phoenix_double"),
      PhoenixReal<float, uint32_t>("phoenix_float"),
      {"to_phoenix_decimal", {kBytes}, kExact, Each(ReadPhoenixDecimal)},
      PhoenixTime<true, 8>("phoenix_date"),
      PhoenixTime<true, 12>("phoenix_timestamp"),
      PhoenixTime<false, 8>("phoenix_unsigned_date"),
      PhoenixTime<false, 12>("phoenix_unsigned_timestamp"),
      {"to_phoenix_boolean", {kBytes}, kBoolean, Each(ReadPhoenixBoolean)},
      {"to_phoenix_char", {kBytes}, kText, Each(ReadPhoenixChar)},
      {"phoenix_field", {kBytes, kExact}, kText, Each(ReadPhoenixField)},
  };
}

}  // namespace harrow::functions
