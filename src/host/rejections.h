#pragma once

#include <string>

#include "base/error.h"

namespace harrow {

// The write is over: all its other rows stand.
class RowsRejected : public Error {
 public:
  explicit RowsRejected(const std::string& message) : Error(Code::kInvalid, message) {}
};

// The rows of a write that triggers have turned away.
class Rejections {
 public:
  void Add(const std::string& message) {
    if (count_++ == 0) first_ = message;
  }

  void Add(const Rejections& later) {
    if (count_ == 0) first_ = later.first_;
    count_ += later.count_;
  }

  const std::string& first() const { return first_; }

  // For when all the other rows have been written.
  void ThrowIfAny() const {
    if (count_ == 0) return;
    throw RowsRejected(
        fmt::format("{}; {} rejected, and any others were written", first_,
                    count_ == 1 ? "that row was" : fmt::format("{} rows were", count_)));
  }

 private:
  uint64_t count_ = 0;
  std::string first_;
};

}  // namespace harrow
