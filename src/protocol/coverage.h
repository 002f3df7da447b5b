// The rule that makes answers exact. A reader keeps the rows that it is still owed, and asks for
// them. It accepts a page only if that starts at the first of them, moves on, and stays inside
// them. So no row is missed or read twice, whatever splits, moves or is retried.
#pragma once

#include <optional>
#include <string>

#include "protocol/wire.h"

namespace harrow {

// Returns the rows that the page covers whole, or throws kCorrupt. A page of edges may end inside a
// row, and the next then asks for what comes `after` that qualifier.
KeyRange CheckCoverage(const KeyRange& asked, const pb::Reply& page,
                       const std::optional<std::string>& after = {});

}  // namespace harrow
