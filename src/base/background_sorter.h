#pragma once

#include <array>
#include <future>

#include "base/sorter.h"

namespace harrow {

// A Sorter whose sorting, spilling and merging happen on a second thread, while its user makes the
// next records or takes the last. Each half of its memory is filled while the other is spilled.
class BackgroundSorter {
 public:
  using Record = Sorter::Record;

  explicit BackgroundSorter(size_t memory_bytes = 40 << 20)
      : half_bytes_(memory_bytes / 2), halves_{Sorter(memory_bytes), Sorter(memory_bytes)} {}

  void Add(const Record& record);
  void ForEach(const std::function<void(const Record&)>& visit);

 private:
  void AwaitSpill();

  size_t half_bytes_;
  std::array<Sorter, 2> halves_;
  size_t filling_ = 0;
  std::future<void> spill_;  // Of the other half.
};

}  // namespace harrow
