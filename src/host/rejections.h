#pragma once

#include <string>

#include "base/error.h"

namespace harrow {

// The rows of a write that triggers have turned away.
class Rejections {
 public:
  void Add(const std::string& message) {
    if (count_++ == 0) first_ = message;
  }

  // For when all the other rows have been written.
  void ThrowIfAny() const {
    if (count_ == 0) return;
    Fail(Code::kInvalid, "{}; {} rejected, and any others were written", first_,
         count_ == 1 ? "that row was" : fmt::format("{} rows were", count_));
  }

 private:
  uint64_t count_ = 0;
  std::string first_;
};

}  // namespace harrow
