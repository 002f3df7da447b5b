#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "base/large_vector.h"

namespace harrow::arrow {

// Memory for the buffers of exported batches. A reader may keep them all, and in small pages the
// faults of so much fresh memory would cost more than the query does. So large buffers share slabs
// of huge pages, each of which goes back to the system with its last buffer.
class Slabs {
 public:
  std::shared_ptr<const uint8_t> Keep(std::vector<uint8_t>&& bytes) {
    constexpr size_t kSlabBytes = 32 << 20;
    constexpr size_t kAlignment = 64;
    seen_bytes_ += bytes.size();
    if (seen_bytes_ < kSlabBytes / 8 || bytes.size() > kSlabBytes / 4) {
      const auto own = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
      return {own, own->data()};
    }
    if (!slab_ || used_ + bytes.size() > kSlabBytes) {
      slab_.reset(MappingAllocator<uint8_t>().allocate(kSlabBytes),
                  [](uint8_t* slab) { MappingAllocator<uint8_t>().deallocate(slab, kSlabBytes); });
      used_ = 0;
    }
    uint8_t* start = slab_.get() + used_;
    std::ranges::copy(bytes, start);
    used_ += (bytes.size() + kAlignment - 1) / kAlignment * kAlignment;
    return {slab_, start};
  }

 private:
  size_t seen_bytes_ = 0;  // A small result gets no slab.
  std::shared_ptr<uint8_t> slab_;
  size_t used_ = 0;
};

}  // namespace harrow::arrow
