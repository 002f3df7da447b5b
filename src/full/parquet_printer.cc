#include "full/parquet_printer.h"

#include <unistd.h>

#include "arrow/c_data.h"
#include "base/file.h"
#include "full/module.h"

namespace harrow::full {

ParquetPrinter::ParquetPrinter(size_t memory_bytes)
    : ArrowPrinter("a Parquet file"),
      memory_bytes_(memory_bytes),
      engine_(StartEngine("Parquet cannot be written")) {}

void ParquetPrinter::Pour(ResultStream& result) {
  if (result.fields().empty()) return;
  arrow::RecordBatches batches(result);
  arrow::Slabs slabs;
  const ArrowRows rows{[&](ArrowSchema* out) { arrow::Export(batches.schema(), out); },
                       [&](ArrowArray* out) {
                         if (auto batch = batches.Next()) {
                           arrow::Export(*batch, slabs, out);
                         }
                       }};
  const File whole = File::Temporary();
  engine_->WriteParquet(rows, whole.ReopeningPath(), memory_bytes_ / 2);
  File(dup(STDOUT_FILENO), "the output").CopyFrom(whole);
}

}  // namespace harrow::full
