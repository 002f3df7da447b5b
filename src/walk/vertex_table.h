#pragma once

#include <absl/hash/hash.h>

#include <bit>
#include <optional>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace harrow::walk {

// Numbers vertices 0, 1, 2, ... in the order that they are first added.
//
// Unlike a KeyTable, it is made for far more keys than the processor's caches hold. A short key
// lies in its slot, so each edge costs one wait for memory, and a vertex's edges share that wait.
class VertexTable {
 public:
  // A key as its slot has it: all of a short one, or the hash of a longer one.
  struct Probe {
    uint64_t head;
    uint32_t tail;  // Its top byte is the size, or kLong.

    bool operator==(const Probe&) const = default;
  };

  // Also has the processor fetch the slot.
  [[gnu::always_inline]] Probe Prepare(std::string_view key) const {
    const Probe probe = ProbeOf(key);
    __builtin_prefetch(&slots_[FirstSlot(probe)]);
    return probe;
  }

  [[gnu::always_inline]] uint32_t Add(std::string_view key, Probe probe) {
    Slot& slot = slots_[Find(key, probe)];
    return slot.vacant() ? Insert(key, probe, slot) : slot.number;
  }
  uint32_t Add(std::string_view key) { return Add(key, ProbeOf(key)); }

  // Spares a small table the steps of growing by so many keys.
  void Expect(size_t more) {
    const int bits = std::min(static_cast<int>(std::bit_width(2 * (size() + more))), kSmallBits);
    if (bits <= bits_) return;
    GrowTo(bits);
    keys_.reserve(slots_.size() / 2 + 1);
  }

  std::optional<uint32_t> NumberOf(std::string_view key) const {
    const Slot& slot = slots_[Find(key, ProbeOf(key))];
    return slot.vacant() ? std::nullopt : std::optional(slot.number);
  }

  uint32_t size() const { return static_cast<uint32_t>(keys_.size()); }

  // It lasts as long as the table.
  std::string_view key(uint32_t number) const {
    return {keys_[number] + sizeof(uint32_t), LoadNative<uint32_t>(keys_[number])};
  }

 private:
  static constexpr size_t kMaxShortBytes = 11;
  static constexpr uint32_t kLong = 0xFFU << 24;
  static constexpr int kFirstBits = 6;
  static constexpr int kSmallBits = 18;  // Until then, growing costs more than the room does.

  struct Slot {
    uint64_t head = 0;
    uint32_t tail = 0;
    uint32_t number = UINT32_MAX;

    bool vacant() const { return number == UINT32_MAX; }
  };

  [[gnu::always_inline]] static Probe ProbeOf(std::string_view key) {
    const size_t size = key.size();
    if (size > kMaxShortBytes) return {absl::HashOf(absl::string_view(key.data(), size)), kLong};
    const auto top = static_cast<uint32_t>(size << 24);
    const auto word = [&](size_t at) { return LoadNative<uint32_t>(&key[at]); };
    if (size >= 8) return {LoadNative<uint64_t>(key.data()), top | word(size - 4) >> 8};
    if (size >= 4) return {uint64_t{word(0)} << 32 | word(size - 4), top};
    uint64_t head = 0;
    for (const char byte : key) head = head << 8 | static_cast<uint8_t>(byte);
    return {head, top};
  }

  // From the top bits, so that slots keep their order when the table grows.
  [[gnu::always_inline]] size_t FirstSlot(Probe probe) const {
    const __uint128_t product =
        __uint128_t{probe.head ^ 0x9E3779B97F4A7C15} * (probe.tail ^ 0xD6E8FEB86659FD93);
    const uint64_t mixed = static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
    return mixed * 0x9E3779B97F4A7C15 >> (64 - bits_);
  }

  // The slot that holds the key, or else the vacant one where it belongs.
  [[gnu::always_inline]] size_t Find(std::string_view wanted, Probe probe) const {
    for (size_t at = FirstSlot(probe);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.vacant()) return at;
      if (Probe{slot.head, slot.tail} != probe) continue;
      if (probe.tail != kLong || key(slot.number) == wanted) return at;
    }
  }

  uint32_t Insert(std::string_view key, Probe probe, Slot& slot) {
    char* bytes = bytes_.Allocate(sizeof(uint32_t) + key.size());
    CopyBytes(StoreNative(bytes, static_cast<uint32_t>(key.size())), key);
    slot = {probe.head, probe.tail, size()};
    keys_.push_back(bytes);
    if (keys_.size() > slots_.size() / 2) GrowTo(bits_ + (bits_ + 2 <= kSmallBits ? 2 : 1));
    return size() - 1;
  }

  [[gnu::noinline]] void GrowTo(int bits) {
    std::vector<Slot> old;
    bits_ = bits;
    old.reserve(size_t{1} << bits_);
    AdviseHugePages(old.data(), old.capacity() * sizeof(Slot));
    old.resize(old.capacity());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.vacant()) continue;
      size_t at = FirstSlot({slot.head, slot.tail});
      while (!slots_[at].vacant()) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }

  int bits_ = kFirstBits;
  std::vector<Slot> slots_ = std::vector<Slot>(1 << kFirstBits);
  std::vector<const char*> keys_;  // Each is a u32 size and the bytes.
  Arena bytes_;
};

}  // namespace harrow::walk
