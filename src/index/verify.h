#pragma once

#include "harrow/tables.h"
#include "index/build.h"

namespace harrow::index {

// Compares the index with every visible version of its column. Writers may go on meanwhile.
IndexCounts Verify(Cluster& cluster, const Target& target, const client::ReadOptions& options,
                   client::Stats& stats);

// Removes the entries that no stored cell needs, and returns how many went. Writers may go on.
uint64_t Shed(Cluster& cluster, const Target& target, const client::ReadOptions& options,
              client::Stats& stats);

// Compacts the table, and then sheds the entries of the cells that have gone with that.
void CompactAndShed(Cluster& cluster, const std::string& table, const client::ReadOptions& options,
                    client::Stats& stats);

}  // namespace harrow::index
