#pragma once

#include "full/bridge.h"
#include "print/arrow_printer.h"

namespace harrow::full {

// A Parquet file, with the types of an Arrow stream. Nothing is printed unless all of it is.
class ParquetPrinter : public print::ArrowPrinter {
 public:
  // Throws kUsage if the output is a terminal, and kUnsupported if there is no DuckDB.
  explicit ParquetPrinter(size_t memory_bytes);

  void Pour(ResultStream& result) override;

 private:
  size_t memory_bytes_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace harrow::full
