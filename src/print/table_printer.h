#pragma once

#include <deque>
#include <string>
#include <vector>

#include "print/buffered_printer.h"

namespace harrow::print {

// About how much memory it takes.
size_t BytesOf(const Row& row);

// Columns take their widths from the first rows; later rows are streamed.
class TablePrinter : public BufferedPrinter {
 public:
  explicit TablePrinter(uint64_t max_rows = 0) : max_rows_(max_rows) {}

  void Begin(const std::vector<std::string>& labels) override;
  void Add(const Row& row) override;
  void End() override;

 private:
  struct Column {
    size_t width = 0;
    bool numbers = false;
  };
  using Line = std::vector<std::string>;

  void Hold(const Row& row);
  void Release();

  uint64_t max_rows_;
  uint64_t rows_ = 0;
  std::vector<Column> columns_;
  std::vector<Line> held_;
  size_t held_bytes_ = 0;
  std::deque<Row> last_rows_;
  size_t last_bytes_ = 0;
  uint64_t dropped_ = 0;
  bool started_ = false;
};

}  // namespace harrow::print
