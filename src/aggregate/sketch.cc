#include "aggregate/sketch.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numbers>
#include <utility>

namespace harrow::aggregate {
namespace {

// The standard error is 1.04 / sqrt(kRegisters), or 0.8%.
constexpr int kIndexBits = 14;
constexpr size_t kRegisters = size_t{1} << kIndexBits;
constexpr size_t kMaxHashes = 256;

// Stands in for the registers that are still zero, which are the share `x` of all.
double ZeroWeight(double x) {
  double sum = x;
  for (double before = -1, weight = 1; sum != before; weight *= 2) {
    x *= x;
    before = std::exchange(sum, sum + x * weight);
  }
  return sum;
}

}  // namespace

// Every server must hash alike, which Abseil does not promise.
void Sketch::Add(std::string_view text) { AddHash(XXH3_64bits(text.data(), text.size())); }

void Sketch::AddHash(uint64_t hash) {
  if (!registers_.empty()) {
    uint8_t& held = registers_[hash >> (64 - kIndexBits)];
    held = std::max<uint8_t>(held, std::countr_zero(hash) + 1);
    return;
  }
  const auto place = std::ranges::lower_bound(hashes_, hash);
  if (place == hashes_.end() || *place != hash) hashes_.insert(place, hash);
  if (hashes_.size() > kMaxHashes) MakeDense();
}

void Sketch::MakeDense() {
  registers_.resize(kRegisters);
  for (const uint64_t hash : std::exchange(hashes_, {})) AddHash(hash);
}

// The size tells which form it is.
std::string Sketch::Serialize() const {
  std::string bytes(registers_.begin(), registers_.end());
  for (const uint64_t hash : hashes_) AppendBig<uint64_t>(bytes, hash);
  return bytes;
}

void Sketch::Merge(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.remaining() == kRegisters) {
    MakeDense();
    for (uint8_t& held : registers_) held = std::max(held, in.Byte());
  }
  while (!in.empty()) AddHash(in.Big<uint64_t>());
}

// Otmar Ertl's estimator (2017), which needs no table of biases.
std::optional<Decimal> Sketch::Result() const {
  if (registers_.empty()) return Decimal{hashes_.size()};
  const auto zeros = static_cast<double>(std::ranges::count(registers_, 0));
  double sum = kRegisters * ZeroWeight(zeros / kRegisters);
  for (const uint8_t held : registers_) sum += held == 0 ? 0 : std::ldexp(1.0, -held);
  return Decimal{std::llround(kRegisters * kRegisters / (2 * std::numbers::ln2 * sum))};
}

}  // namespace harrow::aggregate
