#include "io/records.h"

#include <re2/re2.h>

#include "base/escape.h"
#include "io/csv_records.h"
#include "io/json_records.h"

namespace harrow::io {

std::unique_ptr<Records> Records::Open(const FileOptions& options,
                                       const std::vector<std::string>& expected) {
  auto file = std::make_unique<TextFile>(options.path, options.encoding);
  file->SkipToLine(options.header_line);
  file->BeginRecord();
  const auto starts_with = [&](const char* pattern) {
    return !options.separator && RE2::PartialMatch(file->ahead(), pattern);
  };
  if (starts_with(R"(^\s*\[\s*\{\s*")")) {
    file->Refuse("this is a JSON array; `jq -c '.[]'` gives it one object on each line");
  }
  if (starts_with(R"(^(```|//).*[\r\n]+\{")")) {
    file->Refuse("this line is not JSON, though the next is; --header-line passes over it");
  }
  if (starts_with(R"(^\s*\{\s*["}])")) {
    return std::make_unique<JsonRecords>(std::move(file), options);
  }
  return std::make_unique<CsvRecords>(std::move(file), options, expected);
}

void Records::AddColumn(std::string_view name) {
  constexpr size_t kMaxColumns = 10'000;
  if (columns_.size() == kMaxColumns) {
    file_->Refuse(fmt::format("the limit is {} columns", kMaxColumns));
  }
  columns_.emplace_back(name);
}

size_t Records::Position(const std::string& column) const {
  const auto found = std::ranges::find(columns_, column);
  if (found == columns_.end()) {
    file_->Refuse(fmt::format("{} has no column {}; it has {}",
                              HasHeader() ? "the header" : "the JSON so far", Quote(column),
                              Quote(fmt::format("{}", fmt::join(columns_, ", ")))));
  }
  return static_cast<size_t>(found - columns_.begin());
}

bool Records::Next(Fields& fields) {
  if (TimeToReport(watch_, count_++)) watch_({"reading", count_ - 1, file_->ShareRead()});
  while (Read(fields)) {
    for (const std::string& null : nulls_) std::ranges::replace(fields, null, std::string_view());
    if (!std::ranges::all_of(fields, &std::string_view::empty)) return true;
  }
  return false;
}

}  // namespace harrow::io
