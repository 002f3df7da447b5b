#pragma once

#include "index/build.h"

namespace harrow::index {

struct Verdict {
  uint64_t entries = 0;
  uint64_t stale = 0;    // Entries that no visible cell needs. They cost only time.
  uint64_t missing = 0;  // Entries that one needs, and the index lacks.
  std::string first_missed_row;
};

// Compares the index with every visible version of its column. Writers may go on meanwhile.
Verdict Verify(Cluster& cluster, const Target& target, const client::ReadOptions& options,
               client::Stats& stats);

}  // namespace harrow::index
