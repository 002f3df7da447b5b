#include "load/binary_form.h"

#include <absl/strings/ascii.h>

#include <array>
#include <utility>

#include "base/bytes.h"
#include "base/escape.h"
#include "base/value.h"

namespace harrow::load {
namespace {

template <class T>
bool AppendInteger(std::string_view text, std::string& out) {
  const std::optional<Decimal> parsed = Decimal::Parse(text);
  if (!parsed) return false;
  const Decimal number = parsed->Normalized();
  AppendBig<T>(out, static_cast<T>(number.units));
  return number.scale == 0 && static_cast<T>(number.units) == number.units;
}

template <class Real, class Bits>
bool AppendReal(std::string_view text, std::string& out) {
  const std::optional<double> number = ParseDouble(text);
  if (!number) return false;
  const auto rounded = static_cast<Real>(*number);
  AppendBig<Bits>(out, std::bit_cast<Bits>(rounded));
  return std::isinf(rounded) == std::isinf(*number);
}

bool AppendBoolean(std::string_view text, std::string& out) {
  const std::string word = absl::AsciiStrToLower(std::string(text));
  const bool value = word == "true" || word == "1";
  out += value ? '\xFF' : '\0';
  return value || word == "false" || word == "0";
}

// An i32 scale, then the units in the fewest bytes of two's complement.
bool AppendBigDecimal(std::string_view text, std::string& out) {
  const std::optional<Decimal> number = Decimal::Parse(text);
  if (!number) return false;
  AppendBig<int32_t>(out, number->scale);
  const Int128 magnitude = number->units < 0 ? ~number->units : number->units;
  int shift = 120;
  while (shift > 0 && magnitude >> (shift - 1) == 0) shift -= 8;
  for (; shift >= 0; shift -= 8) out += static_cast<char>(number->units >> shift);
  return true;
}

constexpr std::array<BinaryForm, 7> kBinaryForms{{{"long", AppendInteger<int64_t>},
                                                  {"int", AppendInteger<int32_t>},
                                                  {"short", AppendInteger<int16_t>},
                                                  {"double", AppendReal<double, uint64_t>},
                                                  {"float", AppendReal<float, uint32_t>},
                                                  {"boolean", AppendBoolean},
                                                  {"bigdecimal", AppendBigDecimal}}};

}  // namespace

const BinaryForm& BinaryFormNamed(std::string_view name) {
  const auto* found =
      std::ranges::find(kBinaryForms, absl::AsciiStrToLower(std::string(name)), &BinaryForm::name);
  if (found == kBinaryForms.end()) {
    Fail(Code::kUsage,
         "{} is not a binary form: use long, int, short, double, float, boolean or bigdecimal",
         Quote(name));
  }
  return *found;
}

}  // namespace harrow::load
