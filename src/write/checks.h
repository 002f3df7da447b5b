#pragma once

#include "client/fan_out.h"
#include "write/destination.h"

namespace harrow::write {

// Throws unless others will be able to read what is written there. It looks at a few rows, and at
// Phoenix's catalog. With `new_keys`, the declaration must also give back the keys of those rows.
// Returns the first key, if there is one.
std::optional<std::string> CheckWritable(TableReader& cluster, const std::shared_ptr<Table>& table,
                                         const Destination& destination, bool new_keys,
                                         const client::ReadOptions& options);

}  // namespace harrow::write
