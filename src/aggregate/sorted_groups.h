// The last merge of a query's groups. It takes them in key order, so it needs little memory however
// many groups there are, or values in one.
//
//   record    key                                    data
//   group     sort keys, u16 0                       varint 0, key values, partial results
//   value     sort keys, u16 aggregate + 1, its own  varint aggregate + 1, VLong times, the value
#pragma once

#include <functional>
#include <span>

#include "base/sorter.h"
#include "column/vector.h"

namespace harrow::aggregate {

// Fills `out`, which has a vector for each part of the key and then each aggregate, and calls
// `take` with the number of rows, until that returns false.
void ReadSortedGroups(const pb::Query& query, std::span<Sorter* const> sorters,
                      std::span<Vector> out, const std::function<bool(size_t rows)>& take);

}  // namespace harrow::aggregate
