#include "arrow/slabs.h"

#include <algorithm>
#include <vector>

#include "base/large_vector.h"

namespace harrow::arrow {
namespace {

constexpr size_t kSlabBytes = 32 << 20;

std::shared_ptr<uint8_t> NewSlab() {
  return {MappingAllocator<uint8_t>().allocate(kSlabBytes),
          [](uint8_t* slab) { MappingAllocator<uint8_t>().deallocate(slab, kSlabBytes); }};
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
