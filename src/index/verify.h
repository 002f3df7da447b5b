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

// Removes the entries that no stored cell needs, and returns how many went. Writers may go on.
uint64_t Shed(Cluster& cluster, const Target& target, const client::ReadOptions& options,
              client::Stats& stats);

// Compacts the table, and then sheds the entries of the cells that have gone with that.
void CompactAndShed(Cluster& cluster, const std::string& table, const client::ReadOptions& options,
                    client::Stats& stats);

}  // namespace harrow::index
