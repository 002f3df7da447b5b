// Skipping from one value of a key's first parts to the next, for a condition on a later part.
#pragma once

#include "base/retry.h"
#include "host/region.h"

namespace harrow::pipeline {

struct Skipped {
  KeyRanges ranges;  // Never none.
  uint64_t blocks_read = 0;
};

// Narrows the ranges to where `skip` says that the wanted keys are. It reads a block of each stream
// for each value, and leaves the rest of the ranges whole once that does not pay.
Skipped SkipThrough(const pb::Query::Skip& skip, const KeyRanges& ranges, Region& region,
                    Deadline end);

}  // namespace harrow::pipeline
