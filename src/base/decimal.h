#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace harrow {

using Int128 = __int128;

// An exact number, units / 10^scale. It holds any 38 digits; an integer has scale 0.
// Arithmetic throws kInvalid when the exact result does not fit.
struct Decimal {
  static constexpr int kMaxDigits = 38;

  Int128 units = 0;
  int scale = 0;

  // Reads [+-]digits[.digits][e[+-]digits] and nothing else. Fails if the number does not fit.
  static std::optional<Decimal> Parse(std::string_view text);

  // units / 10^scale for any scale, if that fits.
  static std::optional<Decimal> Scaled(Int128 units, int64_t scale);

  // The same number without trailing zeros, so that equal numbers have equal fields.
  Decimal Normalized() const;

  enum class Rounding { kNearest, kDown, kUp, kTowardZero };

  // The number with just that many places, which may be negative. Halves go away from zero.
  Decimal Rounded(int64_t places = 0, Rounding rounding = Rounding::kNearest) const;

  // The floor, and what lies above it in units of 10^-38.
  std::pair<Int128, Int128> Split() const;

  // How many digits stand before the point. 0.5 has none.
  int WholeDigits() const;

  double ToDouble() const;
  std::string ToString() const;
};

// For 0 to 38.
Int128 PowerOfTen(int exponent);

// The general cases of the operators below, which keep only the commonest in line.
Decimal AddUnaligned(Decimal a, Decimal b);
Decimal MultiplyWide(const Decimal& a, const Decimal& b);
std::strong_ordering CompareUnaligned(const Decimal& a, const Decimal& b);

[[gnu::always_inline]] inline Decimal operator+(const Decimal& a, const Decimal& b) {
  Int128 sum = 0;
  if (a.scale != b.scale || __builtin_add_overflow(a.units, b.units, &sum)) [[unlikely]] {
    return AddUnaligned(a, b);
  }
  return {sum, a.scale};
}

[[gnu::always_inline]] inline Decimal operator*(const Decimal& a, const Decimal& b) {
  const auto x = static_cast<int64_t>(a.units);
  const auto y = static_cast<int64_t>(b.units);
  if (x != a.units || y != b.units || a.scale + b.scale > Decimal::kMaxDigits) [[unlikely]] {
    return MultiplyWide(a, b);
  }
  return {Int128{x} * y, a.scale + b.scale};
}

inline Decimal operator-(const Decimal& a, const Decimal& b) { return a + b * Decimal{-1}; }

// `b` must not be zero. The remainder takes the sign of `a`.
Decimal operator%(const Decimal& a, const Decimal& b);
double operator/(const Decimal& a, const Decimal& b);

inline std::strong_ordering operator<=>(const Decimal& a, const Decimal& b) {
  return a.scale == b.scale ? a.units <=> b.units : CompareUnaligned(a, b);
}
inline bool operator==(const Decimal& a, const Decimal& b) { return (a <=> b) == 0; }

}  // namespace harrow
