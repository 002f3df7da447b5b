#include "column/result.h"

#include <set>

#include "base/calendar.h"

namespace harrow {

std::vector<std::string> LabelsOf(std::span<const ResultField> fields) {
  std::vector<std::string> labels(fields.size());
  std::ranges::transform(fields, labels.begin(), &ResultField::label);
  return labels;
}

std::vector<std::string> DistinctLabels(std::vector<std::string> labels) {
  std::set<std::string> used;
  for (std::string& label : labels) {
    const std::string given = label;
    for (int n = 2; !used.insert(label).second; ++n) label = fmt::format("{}_{}", given, n);
  }
  return labels;
}

uint64_t CountRows(ResultStream& result) {
  uint64_t rows = 0;
  while (const std::optional<ResultBatch> batch = result.Next()) rows += batch->rows.size();
  return rows;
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
