#include "admin/likely_type.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/numeral.h"
#include "base/written_date.h"
#include "functions/advice.h"
#include "functions/census.h"
#include "functions/integer_form.h"
#include "load/column_type.h"

namespace harrow::admin {
namespace {

using Samples = std::vector<std::string>;

// Ids and telephone numbers can be of the size of times, so the name must speak of one too.
LikelyType WithEpoch(const std::string& type, const std::vector<Value>& numbers,
                     std::string_view name) {
  static const RE2 kTimeName(
      "(?i:time|date|stamp|epoch|created|updated|modified|(^|_)(at|ts|when|ms)$)|[a-z]At$");
  const auto all_times = [&](int per_second, bool reversed) {
    return std::ranges::all_of(numbers, [&](const Value& it) {
      const Int128 number = std::get<Decimal>(it).units;
      return functions::LooksLikeEpoch(reversed ? INT64_MAX - number : number, per_second);
    });
  };
  if (all_times(1000, true)) return {type + " EPOCH MILLISECONDS REVERSED"};
  if (!all_times(1000, false) && !all_times(1, false)) return {type};
  const std::string epoch = all_times(1, false) ? "EPOCH SECONDS" : "EPOCH MILLISECONDS";
  return RE2::PartialMatch(name, kTimeName) ? LikelyType{type + " " + epoch}
                                            : LikelyType{type, "if it is a time, add " + epoch};
}

LikelyType LikelyTextType(const Samples& values, std::string_view name, bool phoenix) {
  load::ColumnType type(nullptr, {});
  for (const std::string& value : values) type.Admit(value);
  if (type.kind() == pb::Schema::INTEGER) {
    std::vector<Value> numbers;
    for (const std::string& value : values) numbers.emplace_back(Decimal::Parse(value).value());
    return WithEpoch("integer", numbers, name);
  }
  if (type.kind() != pb::Schema::TEXT) return {load::KindName(type.kind())};
  const auto all = [&](auto test) { return std::ranges::all_of(values, test); };
  if (all([](const std::string& it) { return it == "true" || it == "false"; })) return {"boolean"};
  if (phoenix && all([&](const std::string& it) { return it.size() == values[0].size(); }) &&
      !all([](const std::string& it) { return it.back() != ' '; })) {
    return {"BINARY phoenix_char"};
  }
  // To declare these as text would be to order them by their bytes.
  if (all(IsWrittenDate)) {
    return {"untyped", "dates, for date or timestamp with a FORMAT"};
  }
  const auto numbers = std::ranges::count_if(values, [](const std::string& it) {
    return Numeral::Parse(it) || functions::IsDressedNumber(it);
  });
  const bool one_width = all([&](const std::string& it) { return it.size() == values[0].size(); });
  if (2 * numbers > std::ssize(values) && !one_width) {
    return {"untyped", "mostly numbers, but not all"};
  }
  return {"text"};
}

}  // namespace

LikelyType FindLikelyType(Samples values, std::string_view name, functions::SampleContext context) {
  constexpr size_t kShownReadings = 4;
  std::erase(values, "");
  if (values.empty()) return {"untyped"};
  std::vector<functions::Reading> readings = functions::ReadSample(values, context);
  if (std::ranges::all_of(values, functions::LooksLikeText)) {
    // Phoenix's negative decimals print as text that ends in f.
    const auto decimal = std::ranges::find(readings, "phoenix_decimal", &functions::Reading::form);
    if (!context.phoenix || decimal == readings.end() || !decimal->likely) {
      return LikelyTextType(values, name, context.phoenix);
    }
    return {"untyped", "it fits text, or " + decimal->Describe()};
  }
  const auto likely =
      static_cast<size_t>(std::ranges::count(readings, true, &functions::Reading::likely));
  if (likely == 1) {
    const functions::Reading& only = readings[0];
    const bool whole = functions::FindIntegerForm(only.form) != nullptr;
    return whole ? WithEpoch(only.Type(), only.values, name) : LikelyType{only.Type()};
  }
  readings.resize(std::min(likely > 0 ? likely : readings.size(), kShownReadings));
  std::vector<std::string> shown;
  std::ranges::transform(readings, std::back_inserter(shown), &functions::Reading::Describe);
  return {"untyped", shown.empty() ? "" : fmt::format("it fits {}", fmt::join(shown, ", or "))};
}

}  // namespace harrow::admin
