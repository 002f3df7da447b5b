#include "base/decimal.h"

#include <absl/strings/ascii.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"

namespace harrow {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, Decimal::kMaxDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

[[noreturn]] void Overflow(const Decimal& a, char operation, const Decimal& b) {
  Fail(Code::kInvalid,
       "{} {} {} needs more than {} digits; CAST(... AS DOUBLE PRECISION) gives a rounded result",
       a.ToString(), operation, b.ToString(), Decimal::kMaxDigits);
}

// The units of `number` at a scale no smaller than its own, if they fit.
std::optional<Int128> UnitsAt(const Decimal& number, int scale) {
  Int128 units = 0;
  if (__builtin_mul_overflow(number.units, kPowersOfTen[scale - number.scale], &units)) return {};
  return units;
}

// Takes a sign off the front, and says whether it was a minus.
bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<int64_t> ParseExponent(std::string_view text) {
  const bool negative = TakeSign(text);
  uint16_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  if (error != std::errc() || end != text.end()) return {};
  return negative ? -int64_t{size} : int64_t{size};
}

}  // namespace

std::optional<Decimal> Decimal::Parse(std::string_view text) {
  const bool negative = TakeSign(text);
  Int128 units = 0;
  int64_t scale = 0;
  bool any_digit = false;
  bool after_point = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (absl::ascii_isdigit(text[0])) {
      if (units >= kPowersOfTen[kMaxDigits - 1]) return {};
      units = units * 10 + (text[0] - '0');
      scale += after_point;
      any_digit = true;
    } else if (text[0] == '.' && !after_point) {
      after_point = true;
    } else {
      break;
    }
  }
  if (!any_digit) return {};
  if (!text.empty()) {
    const auto exponent = ParseExponent(text.substr(1));
    if (absl::ascii_tolower(text[0]) != 'e' || !exponent) return {};
    scale -= *exponent;
  }
  return Scaled(negative ? -units : units, scale);
}

std::optional<Decimal> Decimal::Scaled(Int128 units, int64_t scale) {
  if (scale > kMaxDigits || scale < -kMaxDigits) return {};
  if (scale >= 0) return Decimal{units, static_cast<int>(scale)};
  const auto whole = UnitsAt({units}, static_cast<int>(-scale));
  if (!whole) return {};
  return Decimal{*whole};
}

Decimal Decimal::Normalized() const {
  Decimal number = *this;
  for (; number.scale > 0 && number.units % 10 == 0; --number.scale) number.units /= 10;
  return number;
}

Decimal Decimal::Rounded(int64_t places, Rounding rounding) const {
  if (places == scale) return *this;
  std::optional<Decimal> result;
  if (places > kMaxDigits || places < scale - kMaxDigits) {
    Fail(Code::kInvalid, "{} cannot be rounded to {} places", ToString(), places);
  } else if (places > scale) {
    const auto more = UnitsAt(*this, static_cast<int>(places));
    if (more) result = Scaled(*more, places);
  } else {
    const Int128 one = kPowersOfTen[scale - places];
    const Int128 rest = units % one;
    Int128 step = 0;
    if (rounding == Rounding::kNearest) step = rest / (one / 2);
    if (rounding == Rounding::kDown && rest < 0) step = -1;
    if (rounding == Rounding::kUp && rest > 0) step = 1;
    result = Scaled(units / one + step, places);
  }
  if (!result) {
    Fail(Code::kInvalid, "{} needs more than {} digits at {} places", ToString(), kMaxDigits,
         places);
  }
  return *result;
}

std::pair<Int128, Int128> Decimal::Split() const {
  if (scale == 0) return {units, 0};
  const Int128 one = kPowersOfTen[scale];
  const Int128 rest = units % one;
  return {units / one - (rest < 0 ? 1 : 0),
          (rest < 0 ? rest + one : rest) * kPowersOfTen[kMaxDigits - scale]};
}

double Decimal::ToDouble() const {
  // With both parts exact as doubles, one division rounds correctly.
  constexpr Int128 kExact = Int128{1} << 53;
  if (units > -kExact && units < kExact && scale <= 22) {
    return static_cast<double>(static_cast<int64_t>(units)) /
           static_cast<double>(kPowersOfTen[scale]);
  }
  char text[48];
  double value = 0;
  fast_float::from_chars(text, fmt::format_to(text, "{}e-{}", units, scale), value);
  return value;
}

int Decimal::WholeDigits() const {
  const auto above = std::ranges::partition_point(
      kPowersOfTen, [this](Int128 power) { return units >= power || units <= -power; });
  return std::max(static_cast<int>(above - kPowersOfTen.begin()) - scale, 0);
}

std::string Decimal::ToString() const {
  std::string text = fmt::format("{:0{}}", units, scale + (units < 0 ? 2 : 1));
  if (scale > 0) text.insert(text.end() - scale, '.');
  return text;
}

Int128 PowerOfTen(int exponent) { return kPowersOfTen.at(exponent); }

Decimal AddUnaligned(Decimal a, Decimal b) {
  const int scale = std::max(a.scale, b.scale);
  const auto x = UnitsAt(a, scale);
  const auto y = UnitsAt(b, scale);
  Int128 sum = 0;
  if (!x || !y || __builtin_add_overflow(*x, *y, &sum)) Overflow(a, '+', b);
  return {sum, scale};
}

std::strong_ordering CompareUnaligned(const Decimal& a, const Decimal& b) {
  const int scale = std::max(a.scale, b.scale);
  const auto x = UnitsAt(a, scale);
  const auto y = UnitsAt(b, scale);
  // A side that does not fit at the common scale is further from zero than the other.
  if (!x) return a.units <=> 0;
  if (!y) return 0 <=> b.units;
  return *x <=> *y;
}

Decimal MultiplyWide(const Decimal& a, const Decimal& b) {
  Decimal product{0, a.scale + b.scale};
  if (__builtin_mul_overflow(a.units, b.units, &product.units) ||
      product.scale > Decimal::kMaxDigits) {
    Overflow(a, '*', b);
  }
  return product;
}

Decimal operator%(const Decimal& a, const Decimal& b) {
  const int scale = std::max(a.scale, b.scale);
  const auto x = UnitsAt(a, scale);
  const auto y = UnitsAt(b, scale);
  if (!x || !y) Overflow(a, '%', b);
  return {*y == -1 ? 0 : *x % *y, scale};
}

double operator/(const Decimal& a, const Decimal& b) {
  // Quadruple precision, so that in effect the result is rounded only once.
  const auto wide = [](const Decimal& number, int shift) {
    return static_cast<__float128>(number.units) * static_cast<__float128>(kPowersOfTen[shift]);
  };
  return static_cast<double>(wide(a, b.scale) / wide(b, a.scale)) + 0.0;  // Never -0.
}

}  // namespace harrow
