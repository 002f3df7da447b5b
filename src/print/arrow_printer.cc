#include "print/arrow_printer.h"

#include <unistd.h>

#include <cstdio>

#include "arrow/ipc.h"
#include "base/file.h"
#include "print/table_printer.h"

namespace harrow::print {

ArrowPrinter::ArrowPrinter(std::string_view form) {
  if (isatty(STDOUT_FILENO) != 0) {
    Fail(Code::kUsage, "{} is binary; send it to a file or a pipe", form);
  }
}

void ArrowPrinter::Add(const Row& row) {
  constexpr size_t kMaxHeldBytes = 256 << 20;
  held_bytes_ += BytesOf(row);
  if (held_bytes_ > kMaxHeldBytes) {
    Fail(Code::kInvalid,
         "in that format, this command's result has a limit of {} MiB; use csv or jsonl",
         kMaxHeldBytes >> 20);
  }
  held_.Add(row);
}

void ArrowPrinter::Pour(ResultStream& result) {
  if (result.fields().empty()) return;
  arrow::RecordBatches batches(result);
  arrow::WriteStream(batches, [](std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
        std::fflush(stdout) != 0) {
      FailSystem("write", "the output");
    }
  });
}

}  // namespace harrow::print
