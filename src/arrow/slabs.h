#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <span>

namespace harrow::arrow {

// Memory for the buffers of exported batches. A reader may keep them all, and in small pages the
// faults of so much fresh memory would cost more than the query does. So large buffers share slabs
// of huge pages, each of which is released with its last buffer.
class Slabs {
 public:
  std::shared_ptr<const uint8_t> Copy(std::span<const uint8_t> bytes);

 private:
  void TakeNextSlab();

  size_t seen_bytes_ = 0;  // A small result gets no slab.
  std::shared_ptr<uint8_t> slab_;
  size_t used_ = 0;
  std::future<std::shared_ptr<uint8_t>> next_;
};

}  // namespace harrow::arrow
