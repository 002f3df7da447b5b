#include "column/result.h"

#include "base/calendar.h"

namespace harrow {

std::vector<std::string> LabelsOf(std::span<const ResultField> fields) {
  std::vector<std::string> labels(fields.size());
  std::ranges::transform(fields, labels.begin(), &ResultField::label);
  return labels;
}

std::string TimeText(Type type, int64_t time) {
  if (type == Type::kDate) return FormatDate(time);
  return type == Type::kClock ? FormatTime(time) : FormatTime(time) + "+00";
}

Value ShownValue(Type type, const ValueView& value) {
  const auto* time = IsDated(type) ? std::get_if<Decimal>(&value) : nullptr;
  return time != nullptr ? TimeText(type, static_cast<int64_t>(time->units)) : Own(value);
}

}  // namespace harrow
