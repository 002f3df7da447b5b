#include "postgres/numeric.h"

#include <vector>

#include "base/byte_reader.h"
#include "postgres/failure.h"

namespace harrow::postgres {
namespace {

constexpr uint16_t kNegative = 0x4000;
constexpr int kPlaces = 4;  // Of one digit.

}  // namespace

void AppendNumeric(std::string& out, const Decimal& number) {
  const int fraction = (number.scale + kPlaces - 1) / kPlaces;
  std::string text = fmt::format("{}", number.units < 0 ? -number.units : number.units);
  text.append(fraction * kPlaces - number.scale, '0');
  text.insert(0, (kPlaces - text.size() % kPlaces) % kPlaces, '0');
  std::vector<int16_t> digits;
  for (size_t at = 0; at < text.size(); at += kPlaces) {
    digits.push_back(static_cast<int16_t>(std::stoi(text.substr(at, kPlaces))));
  }
  const auto power =
      static_cast<int16_t>(number.units == 0 ? 0 : std::ssize(digits) - fraction - 1);
  while (!digits.empty() && digits.back() == 0) digits.pop_back();
  AppendBig<uint16_t>(out, digits.size());
  AppendBig<int16_t>(out, power);
  AppendBig<uint16_t>(out, number.units < 0 ? kNegative : 0);
  AppendBig<uint16_t>(out, number.scale);
  for (const int16_t digit : digits) AppendBig<int16_t>(out, digit);
}

std::string NumericText(std::string_view bytes) {
  const auto check = [](bool holds) {
    if (holds) return;
    Refuse(state::kInvalidBinaryRepresentation,
           "a binary numeric is not a number of up to {} digits", Decimal::kMaxDigits);
  };
  check(bytes.size() >= 8);
  ByteReader in(bytes);
  const auto count = in.Big<uint16_t>();
  const auto power = in.Big<int16_t>();
  const auto sign = in.Big<uint16_t>();
  const auto scale = in.Big<uint16_t>();
  check(in.remaining() == count * sizeof(uint16_t) && (sign == 0 || sign == kNegative));
  std::string digits = "0";
  while (!in.empty()) {
    const auto digit = in.Big<uint16_t>();
    check(digit < 10'000);
    digits += fmt::format("{:04}", digit);
  }
  // Zeros are added or dropped until just `scale` places follow the point.
  int64_t places = int64_t{count - power - 1} * kPlaces;
  for (; places > scale && digits.size() > 1 && digits.back() == '0'; --places) digits.pop_back();
  check(scale <= Decimal::kMaxDigits && places > -Decimal::kMaxDigits);
  for (; places < scale; ++places) digits += '0';
  return fmt::format("{}{}e{}", sign == kNegative ? "-" : "", digits, -places);
}

}  // namespace harrow::postgres
