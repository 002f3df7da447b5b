#pragma once

#include "client/fan_out.h"
#include "harrow/walk.h"
#include "walk/found.h"

namespace harrow::client {

// Has a server run the walk or, if none will, runs it here. `sink` gets nothing until every hop has
// been made.
pb::Walked RunWalk(TableReader& cluster, const Walk& walk, const ReadOptions& options, Stats& stats,
                   const walk::FoundSink& sink);

}  // namespace harrow::client
