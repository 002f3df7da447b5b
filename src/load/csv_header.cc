#include "load/csv_header.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/value.h"
#include "base/written_date.h"
#include "functions/census.h"
#include "load/missing_marks.h"

namespace harrow::load {
namespace {

enum class Look { kNothing, kText, kNumber, kDate };

Look LookOf(const std::string& field) {
  if (field.empty() || field == "\\N" || MarkOf(field) != MissingMark::kNone) return Look::kNothing;
  if ((ParseDouble(field) && absl::ascii_isdigit(field.back())) ||
      functions::IsGroupedNumber(field)) {
    return Look::kNumber;
  }
  return IsWrittenDate(field) ? Look::kDate : Look::kText;
}

// What all the fields of the column look like, or text if they differ.
Look LookOfColumn(size_t column, const SampledRecords& records) {
  Look all = Look::kNothing;
  for (const std::vector<std::string>& record : records) {
    const Look look = column < record.size() ? LookOf(record[column]) : Look::kNothing;
    if (look != Look::kNothing) all = all == Look::kNothing || all == look ? look : Look::kText;
  }
  return all;
}

// Columns may be named for years in a row, or as pandas names them: an empty name, then 0, 1, 2.
bool NumbersAreNames(const std::vector<std::string>& first) {
  std::vector<double> numbers;
  for (const std::string& field : first) {
    if (LookOf(field) == Look::kNumber) numbers.push_back(ParseDouble(field).value_or(-1));
  }
  if (numbers.empty() || std::ranges::adjacent_find(numbers, [](double a, double b) {
                           return b != a + 1;
                         }) != numbers.end()) {
    return false;
  }
  const bool years = numbers.size() > 1 && numbers[0] >= 1900 && numbers[0] <= 2100 &&
                     LookOf(first[0]) == Look::kText;
  return years || (first[0].empty() && numbers[0] == 0 && numbers.size() + 1 == first.size());
}

}  // namespace

bool ShowsHeader(const std::vector<std::string>& first, const SampledRecords& below) {
  for (size_t i = 0; i < first.size(); ++i) {
    if (LookOf(first[i]) == Look::kText && LookOfColumn(i, below) >= Look::kNumber) return true;
  }
  return false;
}

std::optional<std::string> FindDataIn(const std::vector<std::string>& first,
                                      const SampledRecords& below) {
  // A word above numbers is a name. So then is all beside it, even where files have been joined.
  SampledRecords others = below;
  std::erase(others, first);
  if (ShowsHeader(first, others)) return {};
  const bool named_by_numbers =
      NumbersAreNames(first) && (below.empty() || !NumbersAreNames(below[0]));
  // One word throughout says nothing of which line is the header.
  const bool constant = first.size() == 1 && std::ranges::count(below, first) == std::ssize(below);
  for (size_t i = 0; i < first.size(); ++i) {
    const Look look = LookOf(first[i]);
    const auto repeats = [&](const auto& record) {
      return i < record.size() && record[i] == first[i];
    };
    if (first[i] == "\\N" || (look == Look::kNumber && !named_by_numbers) ||
        (look == Look::kDate && LookOfColumn(i, below) != Look::kNumber) ||
        (look == Look::kText && !constant && std::ranges::any_of(below, repeats))) {
      return first[i];
    }
  }
  return {};
}

}  // namespace harrow::load
