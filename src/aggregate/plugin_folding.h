#pragma once

#include <string>

#include "aggregate/accumulator.h"

namespace harrow::aggregate {

// The accumulator of a plugin's aggregate. It keeps each group's items end to end, and has the
// function `fold` make one of them when they grow long, and before they travel. Its result is the
// items, which the query then finishes. See functions/of_plugins.h.
std::unique_ptr<Accumulator> CreatePluginFolding(const std::string& fold, pb::Type type);

}  // namespace harrow::aggregate
