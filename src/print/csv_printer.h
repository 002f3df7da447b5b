#pragma once

#include "print/buffered_printer.h"

namespace harrow::print {

class CsvPrinter : public BufferedPrinter {
 public:
  explicit CsvPrinter(bool escape_formulas) : escape_formulas_(escape_formulas) {}

  void Begin(const std::vector<std::string>& labels) override;
  void Add(const Row& row) override;
  void Pour(ResultStream& result) override;

  uint64_t escaped_formulas() const override { return escaped_; }

 private:
  void AddField(const ValueView& value);
  void AddText(std::string_view bytes);
  void AddUnusualText(std::string_view bytes);
  void EndField();
  void EndLine(bool header = false);

  bool escape_formulas_;
  uint64_t escaped_ = 0;
  std::string line_;
  size_t last_comma_ = 0;  // Between fields of the line; or 0.
  size_t field_end_ = 0;   // Of the last field.
};

}  // namespace harrow::print
