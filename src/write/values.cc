#include "write/values.h"

#include <map>

#include "base/calendar.h"
#include "base/escape.h"
#include "column/result.h"
#include "functions/encoders.h"
#include "functions/function.h"
#include "functions/key_layout.h"

namespace harrow::write {
namespace {

std::string TextOf(const TypedValue& it) {
  return ValueToText(View(ShownValue(it.type, it.value)));
}

template <class T>
std::optional<Value> AsValue(const std::optional<T>& parsed) {
  return parsed ? std::optional<Value>(*parsed) : std::nullopt;
}

std::optional<Value> TimeFrom(const TypedValue& given, Type wanted) {
  std::optional<int64_t> time;
  if (IsDated(given.type)) time = static_cast<int64_t>(std::get<Decimal>(given.value).units);
  if (const auto* text = std::get_if<std::string_view>(&given.value)) {
    if (const std::optional<IsoTime> iso = ParseIsoTime(*text); iso && iso->whole) time = iso->time;
  }
  if (!time || (wanted == Type::kDate && *time % kDay != 0)) return {};
  return Decimal{*time};
}

// As a CAST would, were nothing lost. Text stands for whatever it spells.
std::optional<Value> Coerce(const TypedValue& given, Type wanted) {
  if (wanted == Type::kText) return TextOf(given);
  if (IsDated(wanted)) return TimeFrom(given, wanted);
  if (given.type == wanted) return Own(given.value);
  if (IsDated(given.type)) return {};
  const std::string text = TextOf(given);
  if (wanted == Type::kBoolean) return AsValue(ParseTruth(text));
  return wanted == Type::kReal ? AsValue(ParseDouble(text)) : AsValue(Decimal::Parse(text));
}

std::optional<std::string> NumberText(const sql::Declared& item, const Decimal& number) {
  const Decimal shortest = number.Normalized();
  if (item.type == "integer") {
    if (shortest.scale > 0 || (item.width > 0 && shortest.units < 0)) return {};
    return fmt::format("{:0{}}", shortest.units, std::max<size_t>(item.width, 1));
  }
  if (item.precision == 0) return number.ToString();
  if (std::cmp_greater(shortest.scale, item.scale) ||
      std::cmp_greater(number.WholeDigits(), item.precision - item.scale)) {
    return {};
  }
  return number.Rounded(static_cast<int64_t>(item.scale)).ToString();
}

std::optional<std::string> Encode(const sql::Declared& item, Type type, Value value) {
  if (item.epoch_unit > 0) {
    const Int128 time = std::get<Decimal>(value).units;
    if (time % item.epoch_unit != 0) return {};
    value = Decimal{item.reversed ? item.ReversedFrom() - time / item.epoch_unit
                                  : time / item.epoch_unit};
    type = Type::kExact;
  }
  if (item.binary) return functions::Encode(item.type, View(value));
  if (type == Type::kExact) return NumberText(item, std::get<Decimal>(value));
  if (item.format.empty()) return TextOf({type, View(value)});
  const auto time = static_cast<int64_t>(std::get<Decimal>(value).units);
  std::string text = FormatTimeAs(time, item.format);
  return ParseTimeAs(text, item.format) == time ? std::optional(std::move(text)) : std::nullopt;
}

std::string TypeText(const sql::Declared& item) {
  std::string text = item.binary ? "BINARY " + item.type : item.type;
  if (item.precision > 0) text += fmt::format("({},{})", item.precision, item.scale);
  if (item.epoch_unit > 0) {
    text += item.epoch_unit == kSecond ? " EPOCH SECONDS" : " EPOCH MILLISECONDS";
  }
  if (!item.format.empty()) text += " FORMAT " + Quote(item.format);
  if (item.width > 0 && TypeOf(item) != Type::kReal &&
      (!item.binary || item.type == "phoenix_char")) {
    text += fmt::format(" WIDTH {}", item.width);
  }
  return text;
}

}  // namespace

Type TypeOf(const sql::Declared& item) {
  static const std::map<std::string, Type, std::less<>> kOfText = {
      {"text", Type::kText},     {"untyped", Type::kText},    {"integer", Type::kExact},
      {"decimal", Type::kExact}, {"float", Type::kReal},      {"boolean", Type::kBoolean},
      {"date", Type::kDate},     {"timestamp", Type::kClock}, {"timestamptz", Type::kInstant}};
  static const auto kOfForms = [] {
    std::map<std::string, Type, std::less<>> types;
    for (const functions::Function& it : functions::AllFunctions()) {
      if (it.name.starts_with("to_") && it.decodes) types[it.name.substr(3)] = it.gives;
    }
    return types;
  }();
  return item.epoch_unit > 0 ? Type::kInstant : (item.binary ? kOfForms : kOfText).at(item.type);
}

std::string StoredBytes(const sql::Declared& item, const TypedValue& given) {
  const Type type = TypeOf(item);
  std::optional<Value> value = Coerce(given, type);
  std::optional<std::string> bytes = value ? Encode(item, type, std::move(*value)) : std::nullopt;
  if (bytes && item.type == "phoenix_char" && bytes->size() < item.width) {
    bytes->resize(item.width, ' ');
  }
  if (!bytes || (item.width > 0 && bytes->size() != item.width)) FailMisfit(item, given);
  return item.descending ? functions::Inverted(*bytes) : std::move(*bytes);
}

void FailMisfit(const sql::Declared& item, const TypedValue& given, std::string_view why) {
  const bool text = std::holds_alternative<std::string_view>(given.value);
  Fail(Code::kInvalid, "{} does not fit {}, which is {}{}{}",
       text ? Quote(TextOf(given)) : TextOf(given), Quote(item.name), TypeText(item),
       why.empty() ? "" : ": ", why);
}

}  // namespace harrow::write
