#include "load/records.h"

#include <re2/re2.h>

#include "base/escape.h"
#include "load/csv_records.h"
#include "load/json_records.h"
#include "load/typed_records.h"
#include "print/formulas.h"

namespace harrow::load {

std::unique_ptr<Records> Records::Open(const InputFile& options,
                                       const std::vector<std::string>& expected) {
  if (options.stream != nullptr) {
    return std::make_unique<TypedRecords>(std::make_unique<TextFile>(), options);
  }
  auto file = std::make_unique<TextFile>(options.path, options.encoding);
  if (TypedRecords::IsParquet(file->ahead())) {
    return std::make_unique<TypedRecords>(std::move(file), options);
  }
  file->SkipToLine(options.header_line);
  file->BeginRecord();
  const auto starts_with = [&](const char* pattern) {
    return !options.separator && options.quoting.empty() &&
           RE2::PartialMatch(file->ahead(), pattern);
  };
  if (starts_with(R"(^\s*\[\s*\{\s*")")) {
    file->Refuse("this is a JSON array; `jq -c '.[]'` gives it one object on each line");
  }
  if (starts_with(R"(^(```|//).*[\r\n]+\{")")) {
    file->Refuse("this line is not JSON, though the next is; --header-line passes over it");
  }
  if (starts_with(R"(^\s*\{\s*["}])")) {
    if (!options.columns.empty()) {
      file->Refuse("JSON names its own columns, so --columns is not for it");
    }
    return std::make_unique<JsonRecords>(std::move(file), options);
  }
  return std::make_unique<CsvRecords>(std::move(file), options, expected);
}

void Records::AddColumn(std::string_view name) {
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

void Records::UndoEscapes(Fields& fields) {
  if (options_.raw_formulas) return;
  unescaped_.clear();
  for (std::string_view& field : fields) {
    if (HasHeader() && print::HasFormulaEscape(field)) {
      if (!options_.escaped) {
        file_->Refuse(fmt::format(
            "{} may be a formula that `--format csv` has escaped; --escaped takes the ' off, and "
            "--raw-formulas keeps it",
            Quote(field)));
      }
      field.remove_prefix(1);
    }
    if (options_.escaped && field.find('\\') != std::string_view::npos) {
      field = unescaped_.emplace_back(Unescape(field));
    }
  }
}

bool Records::SkipsAsTotals(const Fields& fields) {
  const auto is_last = [&] {
    return file_->LookAhead() &&
           file_->ahead().find_first_not_of("\r\n\t ,;|\"") == std::string_view::npos;
  };
  if (!totals_.IsTotals(fields, is_last)) return false;
  if (options_.totals == FileOptions::Totals::kRefuse) {
    file_->Refuse(
        "it looks like a row of totals, which every sum would count again; --totals skip leaves it "
        "out, and --totals keep loads it");
  }
  options_.note(fmt::format("line {} is left out, as a row of totals", file_->line()));
  return true;
}

bool Records::Next(Fields& fields) {
  if (TimeToReport(options_.watch, count_++)) {
    options_.watch({"reading", count_ - 1, file_->ShareRead()});
  }
  // Harrow's own output is data throughout.
  const bool may_have_totals =
      options_.totals == FileOptions::Totals::kSkip ||
      (options_.totals == FileOptions::Totals::kRefuse && !options_.escaped);
  while (Read(fields)) {
    UndoEscapes(fields);
    for (const std::string& null : options_.nulls) {
      std::ranges::replace(fields, null, std::string_view());
    }
    if (!may_have_totals || !SkipsAsTotals(fields)) return true;
  }
  return false;
}

}  // namespace harrow::load
