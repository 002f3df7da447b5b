#pragma once

#include <span>

#include "write/values.h"

namespace harrow::write {

// The key that has those parts, with its salt. Throws kInvalid if one does not fit. A salt must
// have its hash.
std::string MakeRowKey(const sql::Declaration& declaration, std::span<const TypedValue> parts);

}  // namespace harrow::write
