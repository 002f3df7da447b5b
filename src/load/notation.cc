#include "load/notation.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/error.h"
#include "base/numeral.h"

namespace harrow::load {

bool Notation::Respell(std::string_view field, std::string& clean) const {
  if (decimal_mark != 0) return RespellNumber(field, decimal_mark, clean);
  // %Y would read a year of two digits as one of the first century.
  const std::optional<int64_t> time = ParseTimeAs(field, date_format);
  if (!time || DayOf(*time).year() < std::chrono::year(1000)) return false;
  const std::string codes = FormatCodes(date_format);
  const auto has = [&](const char* any_of) {
    return codes.find_first_of(any_of) != std::string::npos;
  };
  clean = has("cHIklrRTXsz") ? FormatTime(*time) + (has("sz") ? "+00" : "") : FormatDate(*time);
  return true;
}

std::string Notation::Option() const {
  return decimal_mark != 0 ? fmt::format("--decimal-mark '{}'", decimal_mark)
                           : fmt::format("--date-format '{}'", date_format);
}

NotationWatch::NotationWatch(char decimal_mark, const std::string& date_format) {
  if (!date_format.empty()) readings_.push_back({{.date_format = date_format}});
  for (const char mark : {'.', ','}) {
    if (decimal_mark == 0 || decimal_mark == mark) readings_.push_back({{mark}});
  }
  if (!date_format.empty()) return;
  for (const char* format : {"%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y",
                             "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"}) {
    readings_.push_back({{.date_format = format}});
  }
}

void NotationWatch::See(std::string_view field, uint64_t line) {
  // Most numbers are read the same way in any notation.
  if (readings_.empty() || (readings_.front().notation.decimal_mark != 0 &&
                            readings_.back().notation.decimal_mark != 0 && field[0] != '0' &&
                            std::ranges::all_of(field, absl::ascii_isdigit))) {
    return;
  }
  any_comma_ |= field.find(',') != std::string_view::npos;
  for (auto it = readings_.begin(); it != readings_.end();) {
    if (!it->notation.Respell(field, clean_)) {
      if (!it->example.empty()) lapse_ = {it->notation, std::string(field), "", line};
      it = readings_.erase(it);
      continue;
    }
    if (it->example.empty() && clean_ != field) {
      *it = {it->notation, std::string(field), clean_, line};
    }
    ++it;
  }
}

}  // namespace harrow::load
