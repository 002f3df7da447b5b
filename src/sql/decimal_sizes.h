#pragma once

#include "sql/planner.h"

namespace harrow::sql {

// Gives the plan's exact fields what is known of their precision and scale before any row is read:
// from a CAST, a declaration, or the digits that `load` has seen.
void SizeDecimals(const pb::Schema& schema, bool loaded_key, Plan& plan);

// The same for one expression of a list, whose inputs have those scales.
void SizeDecimal(const expr::Expressions& list, uint32_t expression, std::span<const int> scales,
                 ResultField& field);

}  // namespace harrow::sql
