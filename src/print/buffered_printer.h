#pragma once

#include <string>

#include "print/printer.h"

namespace harrow::print {

// Writes rows in large pieces. Unless the output is a terminal, it never lets a part of a result
// look whole: each piece ends inside a row, and after a failure or a signal comes a line that no
// reader of the format takes.
class BufferedPrinter : public Printer {
 public:
  BufferedPrinter();
  ~BufferedPrinter() override;

  void End() override;
  void Abandon() noexcept override;

 protected:
  // Output that stopped after the first `broken_at` bytes of the row would be malformed. It is 0 if
  // there is no such place.
  void Write(std::string_view row, size_t broken_at = 0);

  // Has the last line of an unfinished result start with that text. With `even_if_empty`, the line
  // is written even if no row has been.
  void SetAbandonMark(std::string_view start, bool even_if_empty);

 private:
  void Flush(size_t size);

  bool to_terminal_;
  size_t piece_bytes_;
  std::string buffer_;
  size_t cut_ = 0;           // Where the next piece ends. 0: after the last row.
  size_t cut_row_rest_ = 0;  // From there to the end of that row.
  size_t owed_ = 0;          // What the last piece has left of its row.
  std::string mark_;
  bool needs_mark_ = false;
};

}  // namespace harrow::print
