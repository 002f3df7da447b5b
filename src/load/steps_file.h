#pragma once

#include <string>
#include <vector>

#include "harrow/walk.h"

namespace harrow::load {

// Reads the JSON that docs/walks.md describes. "-" is the standard input. Throws kInvalid.
std::vector<Walk::Step> ReadSteps(const std::string& path);

}  // namespace harrow::load
