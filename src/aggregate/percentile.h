#pragma once

#include "base/value.h"
#include "harrow.pb.h"

namespace harrow::aggregate {

// The rule of one percentile: which of a group's values it needs, and what it makes of them.
class Percentile {
 public:
  // Throws kInvalid on a malformed one.
  Percentile(const pb::Aggregate& aggregate, pb::Type type);

  // Places in the order of `count` values, from 0. They are the same, or neighbours.
  std::pair<uint64_t, uint64_t> Ranks(uint64_t count) const;

  // Takes the values at those places.
  ValueView Result(uint64_t count, const ValueView& low, const ValueView& high) const;

 private:
  Decimal Position(uint64_t count) const;

  Decimal fraction_;
  bool continuous_;
};

}  // namespace harrow::aggregate
