#pragma once

#include "base/retry.h"
#include "cache/recipe.h"
#include "host/region.h"

namespace harrow::walk {

// Runs one page of a request that has Edges. It ends at the first row after `end`, or as soon as it
// holds `max_bytes`, even inside a row.
pb::Reply ListEdges(const pb::Request& request, const KeyRanges& ranges, Region& region,
                    Deadline end, size_t max_bytes);

// What it reads of the column cache: the keys, the qualifiers, and for a condition the values.
cache::Recipes EdgeRecipes(bool with_values);

}  // namespace harrow::walk
