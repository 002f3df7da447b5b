#include "io/csv_records.h"

#include "base/escape.h"

namespace harrow::io {

CsvRecords::CsvRecords(std::unique_ptr<TextFile> file, const FileOptions& options,
                       const std::vector<std::string>& expected)
    : Records(std::move(file), options) {
  std::optional<char> separator = options.separator;
  // Excel names the separator on a line of its own.
  if (file_->ahead().starts_with("sep=") && file_->ahead().find_first_of("\r\n") == 5) {
    separator = separator.value_or(file_->ahead()[4]);
    file_->Skip(5);
    file_->BeginRecord();
  }
  layout_ = FindLayout(file_->ahead(), separator, options.header_line == 0, expected);
  file_->SkipToLine(file_->line() + layout_.title_lines);
  Fields names;
  if (!Split(names)) file_->Refuse("there is no header");
  if (layout_.title_lines > 0) {
    options.note(fmt::format("line {} is taken as the header, and what is above it as a title",
                             file_->line()));
  }
  for (const std::string_view given : names) {
    const std::string_view column = Trimmed(given);
    if (!column.empty() && std::ranges::count(columns(), column) > 0) {
      file_->Refuse(fmt::format("the header has the column {} twice", Quote(column)));
    }
    AddColumn(column);
  }
}

void CsvRecords::SkipSpaces() {
  while (layout_.separator != ' ' && file_->Peek() == ' ') file_->Skip();
}

void CsvRecords::ReadQuotedField() {
  TextFile& in = *file_;
  in.Skip();
  for (;;) {
    in.TakeUntil('"', record_);
    if (in.TakeLineEnd(&record_)) continue;
    if (in.Peek() == TextFile::kEnd) in.Refuse("a quote is never closed");
    in.Skip();
    if (in.Peek() != '"') break;
    record_ += '"';
    in.Skip();
  }
  SkipSpaces();
  const int next = in.Peek();
  if (next != TextFile::kEnd && next != layout_.separator && next != '\n' && next != '\r') {
    in.Refuse("text follows a closing quote; a quote inside a field must be doubled");
  }
}

bool CsvRecords::Split(Fields& fields) {
  TextFile& in = *file_;
  if (!in.BeginRecord()) return false;
  record_.clear();
  ends_.clear();
  for (;; in.Skip()) {
    if (layout_.padded) SkipSpaces();
    if (in.Peek() == '"') {
      ReadQuotedField();
    } else {
      in.TakeUntil(layout_.separator, record_);
    }
    ends_.push_back(record_.size());
    record_ += '\n';
    if (in.Peek() != layout_.separator) break;
  }
  in.CheckRecord(record_);
  fields.clear();
  for (size_t start = 0; const size_t end : ends_) {
    fields.emplace_back(&record_[start], end - start);
    start = end + 1;
  }
  return true;
}

bool CsvRecords::Read(Fields& fields) {
  while (Split(fields)) {
    if (fields.size() == 1 && columns().size() > 1 && Trimmed(fields[0]).empty()) continue;
    if (std::ranges::all_of(fields, &std::string_view::empty)) continue;
    if (fields.size() != columns().size()) {
      file_->Refuse(fmt::format("it has {} fields, split at {}, but the header has {}{}",
                                fields.size(), Quote({&layout_.separator, 1}), columns().size(),
                                any_record_ ? "" : "; see --header-line and --separator"));
    }
    any_record_ = true;
    return true;
  }
  return false;
}

}  // namespace harrow::io
