// What a shim does for an index, done on the embedded store.
#pragma once

#include "embedded/stored_table.h"

namespace harrow::embedded {

// One page of a backfill. Its result is the entries of every stored put, in order and delimited.
pb::Reply ListEntries(StoredTable& table, const pb::Request& request);

// `blocks` is the size of the indexed table.
pb::Hits FindHits(Region& entries, const pb::LookUp& look_up, uint64_t blocks);

}  // namespace harrow::embedded
