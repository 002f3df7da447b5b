#include "arrow/slabs.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "base/large_vector.h"

namespace harrow::arrow {
namespace {

constexpr size_t kSlabBytes = 32 << 20;

// Slabs that readers have released. The system takes their pages back when it needs them. Until
// then the next result gets them without the cost of clearing.
class SpareSlabs {
 public:
  uint8_t* Take() {
    const std::lock_guard lock(mutex_);
    return count_ > 0 ? slabs_.at(--count_) : MappingAllocator<uint8_t>().allocate(kSlabBytes);
  }

  void Give(uint8_t* slab) {
    const bool freed = madvise(slab, kSlabBytes, MADV_FREE) == 0;
    const std::lock_guard lock(mutex_);
    if (freed && count_ < slabs_.size()) {
      slabs_.at(count_++) = slab;
    } else {
      MappingAllocator<uint8_t>().deallocate(slab, kSlabBytes);
    }
  }

 private:
  std::mutex mutex_;
  std::array<uint8_t*, 16> slabs_{};
  size_t count_ = 0;
};

std::shared_ptr<uint8_t> NewSlab() {
  static SpareSlabs spare;
  return {spare.Take(), [](uint8_t* slab) { spare.Give(slab); }};
}

std::shared_ptr<uint8_t> NewTouchedSlab() {
  constexpr size_t kPageBytes = 4 << 10;
  std::shared_ptr<uint8_t> slab = NewSlab();
  for (size_t at = 0; at < kSlabBytes; at += kPageBytes) slab.get()[at] = 0;
  return slab;
}

}  // namespace

// To clear a slab takes the system as long as it takes the reader to fill one. Once a result has
// filled its first, another thread waits for that.
void Slabs::TakeNextSlab() {
  const bool first = !slab_;
  slab_ = next_.valid() ? next_.get() : NewSlab();
  used_ = 0;
  if (!first) next_ = std::async(std::launch::async, NewTouchedSlab);
}

std::shared_ptr<const uint8_t> Slabs::Copy(std::span<const uint8_t> bytes) {
  constexpr size_t kAlignment = 64;
  seen_bytes_ += bytes.size();
  if (seen_bytes_ < kSlabBytes / 8 || bytes.size() > kSlabBytes / 4) {
    const auto own = std::make_shared<std::vector<uint8_t>>(bytes.begin(), bytes.end());
    return {own, own->data()};
  }
  if (!slab_ || used_ + bytes.size() > kSlabBytes) TakeNextSlab();
  uint8_t* start = slab_.get() + used_;
  std::copy_n(bytes.data(), bytes.size(), start);
  used_ += (bytes.size() + kAlignment - 1) / kAlignment * kAlignment;
  return {slab_, start};
}

}  // namespace harrow::arrow
