// Finding the number at a place in the order of many, with no need to sort them all.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "base/large_vector.h"

namespace harrow::aggregate {

// A number that has come `times` times in a group.
struct Tally {
  int64_t number;
  uint32_t times;
  uint32_t group;
};

// Brings each group's tallies together, in place, and returns where each group ends.
LargeVector<uint64_t> PartByGroup(std::span<Tally> tallies, size_t groups);

// The numbers at two places, counted from 0, of which the second is the same or the next. Both must
// exist. It may reorder the tallies.
std::pair<int64_t, int64_t> SelectRanks(std::span<Tally> tallies,
                                        std::pair<uint64_t, uint64_t> ranks);

}  // namespace harrow::aggregate
