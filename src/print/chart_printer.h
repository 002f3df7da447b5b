#pragma once

#include <string>
#include <vector>

#include "print/printer.h"

namespace harrow::print {

// A table, with a bar beside each row for its last column of numbers.
class ChartPrinter : public Printer {
 public:
  void Begin(const std::vector<std::string>& labels) override { labels_ = labels; }
  void Add(const Row& row) override;
  void End() override;

 private:
  size_t FindNumbers() const;

  std::vector<std::string> labels_;
  std::vector<Row> rows_;
  size_t bytes_ = 0;
};

}  // namespace harrow::print
