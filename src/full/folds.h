// Harrow's aggregates, for the groups and windows that DuckDB makes.
#pragma once

#include "full/run.h"

namespace harrow::full {

// As Host::MakeFold(). The arguments of a variance or its like must be numbers.
std::shared_ptr<Fold> FoldFor(Run& run, const Syntax& call, std::span<const Shape> arguments,
                              bool of_censuses);

}  // namespace harrow::full
