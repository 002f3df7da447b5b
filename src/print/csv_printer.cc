#include "print/csv_printer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/escape.h"
#include "print/formulas.h"

namespace harrow::print {
namespace {

// Whether the text needs no quotes and no escape of any kind. Most does not.
bool IsPlain(std::string_view text) {
  static constexpr auto kUnusual = [] {
    std::array<bool, 256> unusual{};
    for (int c = 0; c < 256; ++c) {
      unusual[c] = c < ' ' || c > '~' || c == ',' || c == '"' || c == '\\';
    }
    return unusual;
  }();
  bool unusual = text.empty() || !absl::ascii_isalnum(text[0]);
  for (const char c : text) unusual |= kUnusual[static_cast<uint8_t>(c)];
  return !unusual;
}

}  // namespace

void CsvPrinter::Begin(const std::vector<std::string>& labels) {
  SetAbandonMark(std::string(labels.size(), ','), false);  // One field too many.
  for (const std::string& label : labels) AddField(std::string_view(label));
  EndLine(true);
}

void CsvPrinter::Add(const Row& row) {
  for (const Value& value : row) AddField(View(value));
  EndLine();
}

void CsvPrinter::Pour(ResultStream& result) {
  if (result.fields().empty()) return;
  Begin(LabelsOf(result.fields()));
  // A column's rows, if they are text or whole numbers. Any others go through a Value.
  struct Direct {
    const bool* valid;
    const std::string_view* text = nullptr;
    const int64_t* integers = nullptr;
  };
  std::vector<Direct> columns(result.fields().size());
  while (const std::optional<ResultBatch> batch = result.Next()) {
    const std::vector<ResultField>& fields = result.fields();
    for (size_t i = 0; i < columns.size(); ++i) {
      const Vector& column = *batch->columns[i];
      const Narrow* narrow = fields[i].type == Type::kExact ? column.narrow() : nullptr;
      columns[i] = {column.valid()};
      if (column.type() == pb::TEXT) columns[i].text = column.values<std::string_view>();
      if (narrow != nullptr && narrow->scale == 0) columns[i].integers = narrow->units;
    }
    for (const uint16_t row : batch->rows) {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns[i].valid[row]) {
          EndField();
        } else if (columns[i].text != nullptr) {
          AddText(columns[i].text[row]);
        } else if (columns[i].integers != nullptr) {
          const fmt::format_int digits(columns[i].integers[row]);
          line_.append(digits.data(), digits.size());
          EndField();
        } else {
          AddField(View(ShownValue(fields[i].type, batch->columns[i]->Get(row))));
        }
      }
      EndLine();
    }
  }
}

void CsvPrinter::AddField(const ValueView& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return AddText(*text);
  line_ += ValueToText(value, "");
  EndField();
}

void CsvPrinter::AddText(std::string_view bytes) {
  if (IsPlain(bytes)) {
    line_ += bytes;
  } else {
    AddUnusualText(bytes);
  }
  EndField();
}

// Empty text is quoted, which tells it from NULL.
void CsvPrinter::AddUnusualText(std::string_view bytes) {
  std::string text = Escape(bytes, Whitespace::kKeep);
  if (escape_formulas_ && NeedsFormulaEscape(text)) {
    text.insert(0, "'");
    ++escaped_;
  }
  const bool quoted = text.empty() || text.find_first_of(",\"\r\n") != std::string::npos;
  line_ += quoted ? '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"' : text;
}

void CsvPrinter::EndField() {
  last_comma_ = std::exchange(field_end_, line_.size());
  line_ += ',';
}

// Any part of a header is a header too, so no place in it is broken.
void CsvPrinter::EndLine(bool header) {
  line_.back() = '\n';
  if (line_.size() == 1) line_ = "\"\"\n";  // Readers pass over a blank line.
  Write(line_, header ? 0 : last_comma_);
  line_.clear();
  field_end_ = 0;
}

}  // namespace harrow::print
