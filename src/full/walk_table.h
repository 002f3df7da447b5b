// FROM walk(table, starts, hops => K, ...), as docs/walks.md describes it.
#pragma once

#include "client/listing.h"
#include "full/run.h"

namespace harrow::full {

struct WalkContext {
  Run& run;
  TableReader& cluster;
  std::mutex& mutex;  // It is held during the walk.
  client::Listing& explanation;
};

// Throws kInvalid, naming the argument.
std::unique_ptr<WalkTable> MakeWalkTable(const WalkContext& context,
                                         std::span<const WalkArgument> arguments);

}  // namespace harrow::full
