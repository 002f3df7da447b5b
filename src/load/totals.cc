#include "load/totals.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>

#include "base/value.h"
#include "load/text_file.h"
#include "sql/tokens.h"

namespace harrow::load {
namespace {

enum class Label { kOther, kLikely, kSure };

Label LabelOf(std::string_view field) {
  constexpr size_t kLongest = 60;
  const bool code = absl::ascii_isdigit(field.back()) && field.find(' ') == std::string::npos &&
                    field.find(':') == std::string::npos;
  if (field.size() > kLongest || code) return Label::kOther;
  const std::string word =
      absl::AsciiStrToLower(std::string(Trimmed(field.substr(0, field.find(':')))));
  if (sql::Among(word, {"total", "totals", "grand total", "subtotal", "sub-total", "sum", "totale",
                        "totaal", "total general", "total général", "gesamt", "gesamtergebnis",
                        "summe", "Итого", "合计", "总计", "合計"})) {
    return Label::kSure;
  }
  const bool likely = sql::Among(word, {"all", "overall"}) || word.starts_with("total ") ||
                      word.ends_with(" total");
  return likely ? Label::kLikely : Label::kOther;
}

}  // namespace

bool TotalsWatch::AddsUp(size_t least_count) const {
  for (size_t i = 0; i < numbers_.size(); ++i) {
    for (const Sum& sum : {all_[i], section_[i]}) {
      const double slack = 1e-9 * std::abs(sum.total);
      if (sum.count >= least_count && sum.total != 0 &&
          std::abs(numbers_[i] - sum.total) <= slack) {
        return true;
      }
    }
  }
  return false;
}

bool TotalsWatch::IsTotals(std::span<const std::string_view> fields,
                           const std::function<bool()>& is_last) {
  numbers_.assign(fields.size(), NAN);
  all_.resize(fields.size());
  section_.resize(fields.size());
  std::optional<Label> label;  // From the first field that has text.
  bool any_figure = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].empty()) continue;
    const bool figure = absl::ascii_isdigit(fields[i][0]) || absl::ascii_isdigit(fields[i].back());
    const std::optional<double> number = figure ? ParseDouble(fields[i]) : std::nullopt;
    if (number) numbers_[i] = *number;
    any_figure |= figure;
    if (!number && !label) label = LabelOf(fields[i]);
  }
  bool totals = false;
  if (label == Label::kSure) {
    totals = any_figure && ((rows_ == 0) != is_last() || AddsUp(2));
  } else if (label == Label::kLikely) {
    totals = AddsUp(2);
  } else if (!label && !fields.empty() && fields[0].empty()) {
    totals = AddsUp(3) && is_last();  // With no label, two rows too often add up by chance.
  }
  ++rows_;
  if (totals) section_.assign(fields.size(), {});
  for (size_t i = 0; i < fields.size() && !totals; ++i) {
    if (std::isnan(numbers_[i])) continue;
    for (Sum* sum : {&all_[i], &section_[i]}) *sum = {sum->total + numbers_[i], sum->count + 1};
  }
  return totals;
}

}  // namespace harrow::load
