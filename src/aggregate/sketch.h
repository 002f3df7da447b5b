#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/value.h"

namespace harrow::aggregate {

// The fold of approx_count_distinct: a set of hashes while they are few, then a HyperLogLog.
class Sketch {
 public:
  void Add(std::string_view text);

  template <class T>
  void Add(const T& value) {
    std::array<char, kMaxValueOverhead> room{};
    Add(std::string_view(room.data(), PutValue(room.data(), Canonical(value))));
  }

  std::string Serialize() const;
  void Merge(std::string_view bytes);
  std::optional<Decimal> Result() const;

  size_t heap_bytes() const { return hashes_.capacity() * sizeof(uint64_t) + registers_.size(); }

 private:
  void AddHash(uint64_t hash);
  void MakeDense();

  std::vector<uint64_t> hashes_;  // Sorted.
  std::vector<uint8_t> registers_;
};

}  // namespace harrow::aggregate
