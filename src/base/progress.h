#pragma once

#include <cstdint>
#include <functional>

#include "harrow/progress.h"

namespace harrow {

// May be empty. It is called often, perhaps from other threads, but never from two at once.
using ProgressWatch = std::function<void(const Progress&)>;

// For a loop that takes one row at a time.
inline bool TimeToReport(const ProgressWatch& watch, uint64_t rows) {
  constexpr uint64_t kRowsPerReport = 1024;
  return rows % kRowsPerReport == 0 && watch;
}

}  // namespace harrow
