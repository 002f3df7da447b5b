#pragma once

#include <cstdio>
#include <string>

#include "base/file.h"
#include "io/printer.h"

namespace harrow::io {

class BufferedPrinter : public Printer {
 public:
  void End() override { Flush(); }

 protected:
  void Write(std::string_view text) {
    constexpr size_t kBufferBytes = 64 << 10;
    buffer_ += text;
    if (buffer_.size() >= kBufferBytes) Flush();
  }

 private:
  void Flush() {
    if (std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) != buffer_.size() ||
        std::fflush(stdout) != 0) {
      FailSystem("write", "the output");
    }
    buffer_.clear();
  }

  std::string buffer_;
};

}  // namespace harrow::io
