// The decoders' files describe the forms.
#include "functions/encoders.h"

#include "base/calendar.h"
#include "functions/integer_form.h"
#include "functions/key_layout.h"

namespace harrow::functions {
namespace {

using Encoded = std::optional<std::string>;

// A number other than zero as 0.DIGITS times 100 to some power.
struct CentimalDigits {
  explicit CentimalDigits(const Decimal& number) : negative(number.units < 0) {
    std::string text = fmt::format("{}", negative ? -number.units : number.units);
    text.append(number.scale % 2, '0');
    text.insert(0, text.size() % 2, '0');
    exponent = static_cast<int>(text.size() / 2) - (number.scale + 1) / 2;
    for (size_t i = 0; i < text.size(); i += 2) {
      digits += static_cast<char>((text[i] - '0') * 10 + text[i + 1] - '0');
    }
    digits.erase(digits.find_last_not_of('\0') + 1);
  }

  bool negative;
  int exponent = 0;
  std::string digits;
};

std::string PhoenixDecimalBytes(const Decimal& number) {
  constexpr size_t kDigitsWithNoEnd = 20;
  if (number.units == 0) return "\x80";
  const CentimalDigits it(number);
  const int first = 0x80 | (it.exponent + 64);
  std::string bytes(1, static_cast<char>(it.negative ? ~first : first));
  for (const char digit : it.digits) {
    bytes += static_cast<char>(it.negative ? 101 - digit : digit + 1);
  }
  if (it.negative && it.digits.size() < kDigitsWithNoEnd) bytes += char{102};
  return bytes;
}

std::string OrderedNumericBytes(const Decimal& number) {
  constexpr int kZero = 0x15;
  constexpr int kLargestInHeader = 10;
  if (number.units == 0) return {kZero};
  const CentimalDigits it(number);
  const int band = it.exponent <= 0 ? 0 : 1 + std::min(it.exponent, kLargestInHeader + 1);
  std::string rest;
  if (it.exponent <= 0) rest += static_cast<char>(~-it.exponent);
  if (it.exponent > kLargestInHeader) rest += static_cast<char>(it.exponent);
  for (const char digit : it.digits) rest += static_cast<char>(2 * digit + 1);
  --rest.back();
  return static_cast<char>(it.negative ? kZero - 1 - band : kZero + 1 + band) +
         (it.negative ? Inverted(rest) : rest);
}

// The units take the fewest bytes of two's complement.
std::string BigDecimalBytes(const Decimal& number) {
  std::string bytes = BigBytes<int32_t>(number.scale);
  const Int128 magnitude = number.units < 0 ? ~number.units : number.units;
  int shift = 120;
  while (shift > 0 && magnitude >> (shift - 1) == 0) shift -= 8;
  for (; shift >= 0; shift -= 8) bytes += static_cast<char>(number.units >> shift);
  return bytes;
}

std::string VLongBytes(int64_t number) {
  if (number >= -112 && number < 128) return {static_cast<char>(number)};
  std::string bytes = BigBytes<int64_t>(number < 0 ? ~number : number);
  bytes.erase(0, bytes.find_first_not_of('\0'));
  return static_cast<char>((number < 0 ? -120 : -112) - std::ssize(bytes)) + bytes;
}

Encoded PhoenixTimeBytes(std::string_view form, int64_t time) {
  const bool is_signed = !form.starts_with("phoenix_unsigned");
  const bool with_nanos = form.ends_with("timestamp");
  const int64_t ms = FloorDivide(time, 1000);
  if ((!is_signed && ms < 0) || (!with_nanos && ms * 1000 != time)) return {};
  return BigBytes<int64_t>(is_signed ? ms ^ INT64_MIN : ms) +
         (with_nanos ? BigBytes<uint32_t>((time - ms * 1000) * 1000) : "");
}

Encoded ExactBytes(std::string_view form, const Decimal& given) {
  if (form == "bigdecimal") return BigDecimalBytes(given);
  if (form == "phoenix_decimal") return PhoenixDecimalBytes(given);
  if (form == "ordered_numeric") return OrderedNumericBytes(given);
  const Decimal number = given.Normalized();
  if (number.scale != 0) return {};
  if (const IntegerForm* integer = FindIntegerForm(form)) {
    if (number.units < integer->least() || number.units > integer->greatest()) return {};
    return integer->Write(number.units);
  }
  const auto small = static_cast<int64_t>(number.units);
  if (small != number.units) return {};
  return form == "vlong" ? VLongBytes(small) : PhoenixTimeBytes(form, small);
}

template <class Real, class Bits>
Encoded RealBytes(std::string_view form, double given, char ordered_header) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto real = static_cast<Real>(std::isnan(given) ? double{NAN} : given);
  if (std::isinf(real) != std::isinf(given)) return {};
  const auto bits = std::bit_cast<Bits>(real);
  const Bits in_order = (bits & kSign) != 0 ? ~bits : bits ^ kSign;
  if (form.starts_with("phoenix_")) return BigBytes<Bits>(in_order + 1);
  if (form.starts_with("ordered_")) return ordered_header + BigBytes<Bits>(in_order);
  return BigBytes<Bits>(form.ends_with("_le") ? SwapBytes(bits) : bits);
}

// A blob has two forms, each of which only its own Java class reads, so none is written.
Encoded TextBytes(std::string_view form, std::string_view text) {
  if (form == "phoenix_char" && !text.empty()) return std::string(text);
  if (form != "ordered_text" || text.find('\0') != std::string_view::npos) return {};
  return '\x34' + std::string(text) + '\0';
}

}  // namespace

Encoded Encode(std::string_view form, const ValueView& value) {
  if (const auto* exact = std::get_if<Decimal>(&value)) return ExactBytes(form, *exact);
  if (const auto* text = std::get_if<std::string_view>(&value)) return TextBytes(form, *text);
  if (const auto* real = std::get_if<double>(&value)) {
    return form.find("float") != std::string_view::npos
               ? RealBytes<float, uint32_t>(form, *real, '\x30')
               : RealBytes<double, uint64_t>(form, *real, '\x31');
  }
  return std::string(1, !std::get<bool>(value) ? '\0' : (form == "boolean" ? '\xFF' : '\1'));
}

}  // namespace harrow::functions
