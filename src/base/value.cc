#include "base/value.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fast_float/fast_float.h>

namespace harrow {
namespace {

template <class Units>
Decimal ReadDecimal(ByteReader& in) {
  const int scale = in.Byte();
  if (scale > Decimal::kMaxDigits) Fail(Code::kCorrupt, "a number has scale {}", scale);
  return {in.Native<Units>(), scale};
}

}  // namespace

void AppendValue(std::string& out, const ValueView& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) {
    char bytes[kMaxValueOverhead];
    const char* end = std::visit([&](const auto& item) { return PutValue(bytes, item); }, value);
    out.append(bytes, static_cast<size_t>(end - bytes));
    return;
  }
  const size_t at = out.size();
  out.resize(at + kMaxValueOverhead + text->size());
  out.resize(static_cast<size_t>(PutValue(&out[at], *text) - out.data()));
}

ValueView ReadValue(ByteReader& in) {
  switch (const uint8_t tag = in.Byte()) {
    case kNullTag:
      return Null{};
    case kBoolTag:
      return in.Byte() != 0;
    case kSmallTag:
      return ReadDecimal<int64_t>(in);
    case kWideTag:
      return ReadDecimal<Int128>(in);
    case kDoubleTag:
      return in.Native<double>();
    case kShortTag:
      return in.Bytes(in.Byte());
    case kLongTag:
      return in.Bytes(in.Native<uint32_t>());
    default:
      Fail(Code::kCorrupt, "a value has the unknown tag {}", tag);
  }
}

std::string_view SkipValues(ByteReader& in, int count) {
  const std::string_view from = in.rest();
  for (; count > 0; --count) {
    const std::string_view next = in.rest();
    if (next.size() > 1 && next[0] == kShortTag) {
      in.Bytes(2 + static_cast<uint8_t>(next[1]));
    } else if (next.size() > 1 && next[0] == kSmallTag && next[1] == 0) {
      in.Bytes(2 + sizeof(int64_t));
    } else {
      ReadValue(in);
    }
  }
  return from.substr(0, from.size() - in.remaining());
}

Value Own(const ValueView& view) {
  return std::visit(
      []<class T>(const T& item) -> Value {
        return std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>(item);
      },
      view);
}

ValueView View(const Value& value) {
  return std::visit([](const auto& item) { return ValueView(item); }, value);
}

std::optional<double> ParseDouble(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return {};
  if (std::isinf(value) && absl::ascii_isdigit(text.back())) return {};  // Too large to hold.
  return value;
}

std::optional<bool> ParseTruth(std::string_view text) {
  const absl::string_view word(text.data(), text.size());
  if (word == "1" || absl::EqualsIgnoreCase(word, "true")) return true;
  if (word == "0" || absl::EqualsIgnoreCase(word, "false")) return false;
  return {};
}

std::string ValueToText(const ValueView& value, std::string_view null) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return std::string(*text);
  if (const auto* number = std::get_if<Decimal>(&value)) return number->ToString();
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr) return std::string(null);
  if (std::isnan(*real)) return "NaN";
  if (std::isinf(*real)) return *real < 0 ? "-Infinity" : "Infinity";
  return fmt::format("{}", *real);
}

}  // namespace harrow
