#include "print/printer.h"

#include <absl/strings/str_replace.h>

#include "base/escape.h"
#include "print/chart_printer.h"
#include "print/formulas.h"
#include "print/json_text.h"
#include "print/table_printer.h"

namespace harrow::print {
namespace {

class CsvPrinter : public BufferedPrinter {
 public:
  explicit CsvPrinter(bool escape_formulas) : escape_formulas_(escape_formulas) {}

  void Begin(const std::vector<std::string>& labels) override {
    SetAbandonMark(std::string(labels.size(), ','), false);  // One field too many.
    Write(Line(Row(labels.begin(), labels.end())).first);    // Any part of it is a header too.
  }

  void Add(const Row& row) override {
    const auto [line, last_comma] = Line(row);
    Write(line, last_comma);
  }

  uint64_t escaped_formulas() const override { return escaped_; }

 private:
  // With the place of its last comma, or 0.
  std::pair<std::string, size_t> Line(const Row& row) {
    std::string line;
    size_t last_comma = 0;
    for (const Value& value : row) {
      if (!line.empty()) last_comma = line.size() - 1;
      const auto* text = std::get_if<std::string>(&value);
      line += (text != nullptr ? Field(*text) : ValueToText(View(value), "")) + ',';
    }
    line.back() = '\n';
    if (line == "\n") line = "\"\"\n";  // Readers pass over a blank line.
    return {std::move(line), last_comma};
  }

  // Empty text is quoted, which tells it from NULL.
  std::string Field(std::string_view bytes) {
    std::string text = Escape(bytes, Whitespace::kKeep);
    if (escape_formulas_ && NeedsFormulaEscape(text)) {
      text.insert(0, "'");
      ++escaped_;
    }
    if (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos) return text;
    return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
  }

  bool escape_formulas_;
  uint64_t escaped_ = 0;
};

class JsonPrinter : public BufferedPrinter {
 public:
  explicit JsonPrinter(bool lines) : lines_(lines) {}

  void Begin(const std::vector<std::string>& labels) override {
    SetAbandonMark("", lines_);  // No lines at all would be a whole result too.
    for (const std::string& label : labels) keys_.push_back(JsonString(label) + ":");
  }

  void Add(const Row& row) override { AddNested(row, {}); }

  void AddNested(const Row& row, const std::vector<bool>& nested) override {
    std::string object = "{";
    for (size_t i = 0; i < row.size(); ++i) {
      const bool json = i < nested.size() && nested[i];
      object += keys_[i] + (json ? std::get<std::string>(row[i]) : JsonItem(row[i])) + ',';
    }
    object.back() = '}';
    Write(lines_ ? object + "\n" : (any_ ? ",\n" : "[") + object, lines_ ? 1 : 0);
    any_ = true;
  }

  void End() override {
    if (!lines_ && !keys_.empty()) Write(any_ ? "]\n" : "[]\n");
    BufferedPrinter::End();
  }

 private:
  bool lines_;
  bool any_ = false;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<Printer> Printer::Create(const PrintOptions& options) {
  if (options.format == Format::kTable) return std::make_unique<TablePrinter>(options.max_rows);
  if (options.format == Format::kChart) return std::make_unique<ChartPrinter>();
  if (options.format == Format::kCsv) return std::make_unique<CsvPrinter>(options.escape_formulas);
  return std::make_unique<JsonPrinter>(options.format == Format::kJsonLines);
}

}  // namespace harrow::print
