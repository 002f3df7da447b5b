#include <numbers>

#include "functions/each.h"

namespace harrow::functions {
namespace {

using Rounding = Decimal::Rounding;

// As with division by zero, an argument that has no answer gives NULL.
template <double (*kFunction)(double)>
Function Real(std::string name, double least = -HUGE_VAL, double greatest = HUGE_VAL) {
  return {std::move(name), {kReal}, kReal, Each([=](double x) -> Maybe<double> {
            if (x < least || x > greatest) return {};
            return kFunction(x);
          })};
}

template <Rounding kRounding>
Decimal Shorten(Decimal number, int64_t places) {
  return places < number.scale ? number.Rounded(places, kRounding) : number;
}

template <Rounding kRounding>
Function ToWhole(std::string name) {
  return {
      std::move(name), {kExact}, kExact, Each([](Decimal x) { return x.Rounded(0, kRounding); })};
}

template <double (*kRound)(double)>
double ShortenReal(double number, int64_t places) {
  const double unit = std::pow(10.0, static_cast<double>(std::abs(places)));
  const double result = places < 0 ? kRound(number / unit) * unit : kRound(number * unit) / unit;
  return std::isfinite(result) || !std::isfinite(number) ? result : (places < 0 ? 0 : number);
}

Maybe<Decimal> Quotient(Decimal a, Decimal b) {
  if (b == Decimal()) return {};
  const Decimal multiple = a - a % b;
  return Decimal{multiple.units / b.Rounded(multiple.scale).units};
}

Decimal Fit(Decimal number, int64_t digits, int64_t places) {
  const Decimal fitted = number.Rounded(places);
  const Int128 limit =
      PowerOfTen(static_cast<int>(std::clamp<int64_t>(digits, 0, Decimal::kMaxDigits)));
  if (fitted.units >= limit || fitted.units <= -limit) {
    Fail(Code::kInvalid, "{} does not fit NUMERIC({}, {})", number.ToString(), digits, places);
  }
  return fitted;
}

Maybe<Decimal> Exact(Call& call, double real) {
  const Maybe<Decimal> number = Decimal::Parse(ValueToText(real));
  return number ? number : call.Bad("is not an exact number of up to 38 digits");
}

// Keeps ten bits, so the result is within 0.1% and a column has few different ones.
double Coarsen(double number) {
  constexpr uint64_t kLastKept = uint64_t{1} << 43;
  const auto coarse =
      std::bit_cast<double>((std::bit_cast<uint64_t>(number) + kLastKept / 2) & -kLastKept);
  return std::isnormal(number) && std::isfinite(coarse) ? coarse : number;
}

}  // namespace

std::vector<Function> NumberFunctions() {
  constexpr double kLeastPositive = std::numeric_limits<double>::denorm_min();
  return {
      {"abs", {kExact}, kExact, Each([](Decimal x) { return x.units < 0 ? x * Decimal{-1} : x; })},
      Real<std::fabs>("abs"),
      {"sign", {kExact}, kExact, Each([](Decimal x) {
         return Decimal{(x.units > 0) - (x.units < 0)};
       })},
      {"sign", {kReal}, kExact, Each([](double x) { return Decimal{(x > 0) - (x < 0)}; })},
      ToWhole<Rounding::kNearest>("round"),
      ToWhole<Rounding::kTowardZero>("trunc"),
      ToWhole<Rounding::kDown>("floor"),
      ToWhole<Rounding::kUp>("ceil"),
      Real<std::round>("round"),
      Real<std::trunc>("trunc"),
      Real<std::floor>("floor"),
      Real<std::ceil>("ceil"),
      {"round", {kExact, kExact}, kExact, Each(Shorten<Rounding::kNearest>)},
      {"trunc", {kExact, kExact}, kExact, Each(Shorten<Rounding::kTowardZero>)},
      {"round", {kReal, kExact}, kReal, Each(ShortenReal<std::round>)},
      {"trunc", {kReal, kExact}, kReal, Each(ShortenReal<std::trunc>)},
      {"div", {kExact, kExact}, kExact, Each(Quotient)},
      Real<std::sqrt>("sqrt", 0),
      Real<std::exp>("exp"),
      Real<std::log>("ln", kLeastPositive),
      Real<std::log2>("log2", kLeastPositive),
      Real<std::log10>("log10", kLeastPositive),
      Real<std::sin>("sin"),
      Real<std::cos>("cos"),
      Real<std::tan>("tan"),
      Real<std::asin>("asin", -1, 1),
      Real<std::acos>("acos", -1, 1),
      Real<std::atan>("atan"),
      {"atan2", {kReal, kReal}, kReal, Each([](double y, double x) { return std::atan2(y, x); })},
      {"power", {kReal, kReal}, kReal, Each([](double x, double y) { return std::pow(x, y); })},
      {"radians", {kReal}, kReal, Each([](double x) { return x * (std::numbers::pi / 180); })},
      {"degrees", {kReal}, kReal, Each([](double x) { return x * (180 / std::numbers::pi); })},
      {"_real", {kExact}, kReal, Each([](Decimal x) { return x.ToDouble(); })},
      {"_exact", {kReal}, kExact, Each(Exact)},
      {"_exact", {kBoolean}, kExact, Each([](bool truth) { return Decimal{truth ? 1 : 0}; })},
      {"_fit", {kExact, kExact, kExact}, kExact, Each(Fit)},
      {"_coarsen", {kReal}, kReal, Each(Coarsen)},
  };
}

}  // namespace harrow::functions
