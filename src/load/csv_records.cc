#include "load/csv_records.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "sql/tokens.h"

namespace harrow::load {

namespace {

std::optional<Quoting> GivenQuoting(const InputFile& options) {
  if (!options.quoting.empty()) return QuotingNamed(options.quoting);
  return options.escaped ? std::optional(Quoting::kDoubled) : std::nullopt;
}

}  // namespace

CsvRecords::CsvRecords(std::unique_ptr<TextFile> file, const InputFile& options,
                       const std::vector<std::string>& expected)
    : Records(std::move(file), options),
      own_output_(options.escaped),
      dialect_(FindDialect(expected)),
      quoting_(GivenQuoting(options), dialect_.separator) {
  dialect_.quoting = quoting_.likeliest();
  if (options.columns.empty() || options.header_line > 0) {
    ReadHeader(expected);
  } else {
    AddColumns(header_ = options.columns);
    CheckFirstLine(expected);
  }
}

// Leaves the file at its header.
CsvDialect CsvRecords::FindDialect(const std::vector<std::string>& expected) {
  std::optional<char> separator = options_.separator;
  if (own_output_) return {separator.value_or(',')};
  // Excel names the separator on a line of its own.
  if (file_->ahead().starts_with("sep=") && file_->ahead().find_first_of("\r\n") == 5) {
    separator = separator.value_or(file_->ahead()[4]);
    file_->Skip(5);
    file_->BeginRecord();
  }
  const CsvLayout layout =
      options_.columns.empty()
          ? FindLayout(file_->ahead(), separator, options_.header_line == 0, expected)
          : FindLayout(file_->ahead(), separator, options_.columns.size());
  if (layout.title_lines > 0) {
    file_->SkipToLine(file_->line() + layout.title_lines);
    file_->BeginRecord();
    options_.note(fmt::format("line {} is taken as the header, and what is above it as a title",
                              file_->line()));
  }
  return {layout.separator, layout.padded};
}

void CsvRecords::ReadHeader(const std::vector<std::string>& expected) {
  if (!Split()) file_->Refuse("there is no header");
  header_ = record_.Texts();
  const bool quoted = std::ranges::all_of(record_.fields(), &CsvRecord::Field::quoted);
  quoting_.NoteHeader(quoted);
  quotes_all_text_ = quoted && !own_output_;
  const SampledRecords below = SampleRecords();
  if (!options_.columns.empty()) return AddColumns(options_.columns);

  Fields given(header_.begin(), header_.end());
  UndoEscapes(given);
  std::vector<std::string> names;
  for (const std::string_view name : given) names.emplace_back(own_output_ ? name : Trimmed(name));
  // pandas and R put each row's label first, under an empty name or none.
  if (quoted && !below.empty() && below[0].size() == names.size() + 1) {
    names.insert(names.begin(), "");
  }
  const bool named = std::ranges::find_first_of(expected, names) != expected.end();
  if (options_.header_line == 0 && !own_output_ && !named) {
    std::optional<std::string> data = FindDataIn(names, below);
    if (dialect_.separator == '\x01' && !ShowsHeader(names, below)) data = names[0];  // Hive's.
    if (data) {
      file_->Refuse(fmt::format(
          "{} looks like data, so the file may have no header; --columns NAME,... names its "
          "columns, and --header-line {} says that this line is one",
          Quote(*data), file_->line()));
    }
  }
  if (names.size() > 1 && names[0].empty() && !below.empty() && !below[0][0].empty()) {
    for (names[0] = "index"; std::ranges::count(names, names[0]) > 1;) names[0] += '_';
    options_.note(fmt::format("the first column has no name, so it is called {}", names[0]));
  }
  AddColumns(names);
}

// With --columns the first line is data, unless it only repeats the names.
void CsvRecords::CheckFirstLine(const std::vector<std::string>& expected) {
  SampledRecords below = SampleRecords();
  if (below.size() < 3 || below[0] == header_) return;
  std::vector<std::string> first = below[0];
  below.erase(below.begin());
  for (size_t i = 0; i < std::min(first.size(), columns().size()); ++i) {
    if (std::ranges::count(expected, columns()[i]) > 0) first[i].clear();
  }
  if (!ShowsHeader(first, below)) return;
  file_->Refuse(
      fmt::format("it has text above numbers or dates, so it may be a header; with --header-line "
                  "{} the names of "
                  "--columns take its place, and with --type COL=text it is data",
                  file_->line()));
}

// Also finds out whether text comes without quotes.
SampledRecords CsvRecords::SampleRecords() {
  constexpr size_t kRecords = 100;
  SampledRecords sample;
  const bool all = file_->LookAhead();
  CsvDialect dialect = dialect_;
  // The quoting is not known yet, and nothing but a guess about the header rests on this.
  for (const Quoting quoting : {dialect_.quoting, Quoting::kBackslash, Quoting::kNone}) {
    dialect.quoting = quoting;
    VisitRecords(file_->ahead(), all, dialect, [&](const CsvRecord& record) {
      for (const CsvRecord::Field& field : record.fields()) {
        const std::string_view text = record.TextOf(field);
        quotes_all_text_ &= field.quoted || text.empty() || !absl::ascii_isalpha(text[0]) ||
                            sql::Among(text, {"NA", "NaN", "Inf", "TRUE", "FALSE"});
      }
      sample.push_back(record.Texts());
      return sample.size() < kRecords;
    });
    if (!sample.empty()) break;
  }
  return sample;
}

void CsvRecords::AddColumns(const std::vector<std::string>& names) {
  std::set<std::string_view> taken;
  for (const std::string& name : names) {
    if (!name.empty() && !taken.insert(name).second) {
      file_->Refuse(fmt::format("{} has the column {} twice",
                                options_.columns.empty() ? "the header" : "--columns",
                                Quote(name)));
    }
    AddColumn(name);
  }
}

CsvRecord::Outcome CsvRecords::SplitAhead() {
  dialect_.quoting = quoting_.likeliest();
  for (bool all = false;; all = !file_->Extend()) {
    const CsvRecord::Outcome outcome = record_.Split(file_->ahead(), all, dialect_);
    if (record_.size() > TextFile::kMaxRecordBytes) file_->RefuseSize();
    if (outcome != CsvRecord::Outcome::kCutShort) return outcome;
  }
}

bool CsvRecords::Split() {
  TextFile& in = *file_;
  if (!in.BeginRecord()) return false;
  CsvRecord::Outcome outcome = SplitAhead();
  const auto text = [&] { return in.ahead().substr(0, record_.size()); };
  if (!columns().empty() && quoting_.MayDiffer(text(), record_)) {
    quoting_.Narrow(in, dialect_, columns().size());
    outcome = SplitAhead();
  }
  in.CheckRecord(text());
  if (outcome == CsvRecord::Outcome::kOpenQuote) {
    in.Refuse("a quote is never closed; if quotes are text, see --quoting");
  }
  if (outcome == CsvRecord::Outcome::kTextAfterQuote) {
    in.Refuse(
        "text follows a closing quote; a quote inside a field must be doubled, or see --quoting");
  }
  if (outcome == CsvRecord::Outcome::kTooManyFields) {
    in.Refuse(fmt::format("the limit is {} columns", kMaxColumns));
  }
  const bool one_line =
      !record_.signs().escape && std::ranges::none_of(record_.fields(), &CsvRecord::Field::quoted);
  in.SkipRecord(record_.size(), one_line ? 0 : CountLineEnds(text()));
  return true;
}

bool CsvRecords::IsMissing(const CsvRecord::Field& field) const {
  if (own_output_) return field.size == 0 && !field.quoted;
  return field.size == 0 || field.null_mark ||
         (quotes_all_text_ && !field.quoted && record_.TextOf(field) == "NA");
}

bool CsvRecords::Read(Fields& fields) {
  while (Split()) {
    fields.clear();
    for (const CsvRecord::Field& field : record_.fields()) {
      fields.push_back(IsMissing(field) ? std::string_view() : record_.TextOf(field));
    }
    // A file of one column writes NULL as "".
    if (record_.Blank() && !own_output_ && columns().size() > 1) continue;
    if (fields.size() != columns().size()) {
      file_->Refuse(fmt::format(
          "it has {} fields, split at {}, but {} has {}{}", fields.size(),
          Quote({&dialect_.separator, 1}), options_.columns.empty() ? "the header" : "--columns",
          columns().size(), any_record_ ? "" : "; see --header-line, --separator and --columns"));
    }
    const bool may_be_header =
        !own_output_ && (fields.size() > 1 || (!any_record_ && !options_.columns.empty()));
    any_record_ = true;
    if (!may_be_header || !std::ranges::equal(fields, header_)) return true;
    options_.note(
        fmt::format("line {} repeats the names of the columns, and is left out", file_->line()));
  }
  return false;
}

}  // namespace harrow::load
