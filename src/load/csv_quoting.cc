#include "load/csv_quoting.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/escape.h"

namespace harrow::load {
namespace {

// In the order of Quoting.
constexpr std::array<std::string_view, 4> kQuotingNames = {"doubled", "backslash", "escapes",
                                                           "none"};

bool UsesQuotes(Quoting quoting) {
  return quoting == Quoting::kDoubled || quoting == Quoting::kBackslash;
}

// How the records ahead read in one way of quoting.
struct Trial {
  size_t fitting_bytes = 0;
  bool stray_backslash = false;
  bool escape = false;
  bool null_mark = false;
  bool needed_quotes = false;  // Some field is quoted for a reason that its text shows.
};

// `reasons` are the characters for which a writer quotes a field.
Trial Try(std::string_view text, bool all, const CsvDialect& dialect, size_t columns,
          std::string_view reasons) {
  Trial trial;
  trial.fitting_bytes = VisitRecords(text, all, dialect, [&](const CsvRecord& record) {
    if (record.fields().size() != columns) return false;
    trial.stray_backslash |= record.signs().stray_backslash;
    trial.escape |= record.signs().escape;
    for (const CsvRecord::Field& field : record.fields()) {
      trial.null_mark |= field.null_mark || record.TextOf(field) == "NULL";
      trial.needed_quotes |=
          field.quoted && (field.size == 0 ||
                           record.TextOf(field).find_first_of(reasons) != std::string_view::npos);
    }
    return true;
  });
  return trial;
}

}  // namespace

Quoting QuotingNamed(std::string_view name) {
  const auto* found = std::ranges::find(kQuotingNames, name);
  if (found == kQuotingNames.end()) {
    Fail(Code::kUsage, "--quoting takes {}, not {}", fmt::join(kQuotingNames, "|"), Quote(name));
  }
  return static_cast<Quoting>(found - kQuotingNames.begin());
}

size_t VisitRecords(std::string_view text, bool all, const CsvDialect& dialect,
                    const std::function<bool(const CsvRecord&)>& visit) {
  CsvRecord record;
  for (size_t at = 0;; at += record.size()) {
    at = text.find_first_not_of("\r\n", at);
    if (at == std::string_view::npos) return text.size();
    const CsvRecord::Outcome outcome = record.Split(text.substr(at), all, dialect);
    if (outcome == CsvRecord::Outcome::kCutShort) return text.size();
    if (outcome != CsvRecord::Outcome::kWhole || (!record.Blank() && !visit(record))) return at;
  }
}

QuotingChoice::QuotingChoice(std::optional<Quoting> given, char separator)
    : tabs_(separator == '\t') {
  using enum Quoting;
  if (given || separator == '\x01') {
    possible_ = {given.value_or(kNone)};
  } else {
    possible_ = tabs_ ? std::vector{kDoubled, kBackslash, kNone, kEscapes}
                      : std::vector{kDoubled, kBackslash};
  }
}

bool QuotingChoice::MayDiffer(std::string_view text, const CsvRecord& record) const {
  return possible_.size() > 1 &&
         (record.signs().doubled_quote || text.find('\\') != std::string_view::npos ||
          (tabs_ && text.find('"') != std::string_view::npos));
}

bool QuotingChoice::Agree(std::string_view text, bool all, CsvDialect dialect) const {
  const auto read = [&](Quoting quoting) {
    CsvRecord record;
    dialect.quoting = quoting;
    const CsvRecord::Outcome outcome = record.Split(text, all, dialect);
    return std::pair(outcome, record.Texts());
  };
  const auto first = read(possible_[0]);
  return std::all_of(possible_.begin() + 1, possible_.end(),
                     [&](Quoting it) { return read(it) == first; });
}

void QuotingChoice::Narrow(TextFile& file, CsvDialect dialect, size_t columns) {
  const bool all = file.LookAhead();
  const std::string_view text = file.ahead();
  if (Agree(text, all, dialect)) {
    any_null_mark_ |= text.substr(0, text.find('\n')).find("\\N") != std::string_view::npos;
    return;
  }
  std::map<Quoting, Trial> trials;
  size_t furthest = 0;
  for (const Quoting quoting : possible_) {
    dialect.quoting = quoting;
    // Excel quotes commas even between tabs, but the files of databases have no header.
    trials[quoting] = Try(text, all, dialect, columns, header_ == Header::kNone ? "\"\t" : "\"\t,");
    furthest = std::max(furthest, trials[quoting].fitting_bytes);
  }
  if (furthest == 0) return possible_.resize(1);  // The record is wrong in any way.
  const auto rule_out = [&](const std::function<bool(Quoting)>& unlikely) {
    if (!std::ranges::all_of(possible_, unlikely)) std::erase_if(possible_, unlikely);
  };
  rule_out([&](Quoting it) { return trials[it].fitting_bytes < furthest; });
  rule_out([&](Quoting it) { return trials[it].stray_backslash; });
  const Trial& escapes = trials[Quoting::kEscapes];
  if (escapes.escape && (escapes.null_mark || any_null_mark_)) {
    rule_out([](Quoting it) { return it != Quoting::kEscapes; });
  }
  if (header_ == Header::kQuoted || trials[possible_[0]].needed_quotes) {
    rule_out(std::not_fn(UsesQuotes));
  }
  if (header_ == Header::kQuoted && !Agree(text, all, dialect)) possible_.resize(1);
  if (Agree(text, all, dialect)) return;
  std::vector<std::string> choices;
  for (const Quoting quoting : possible_) {
    constexpr std::array kWriters = {"most programs", "Spark", "MySQL and PostgreSQL",
                                     "Hive and ImportTsv"};
    const auto at = static_cast<size_t>(quoting);
    choices.push_back(
        fmt::format("--quoting {} (as {} write it)", kQuotingNames.at(at), kWriters.at(at)));
  }
  file.Refuse(fmt::format("its quotes or backslashes have several readings; choose with {}",
                          fmt::join(choices, " or ")));
}

}  // namespace harrow::load
