#pragma once

#include "base/key_range.h"
#include "sql/row_binder.h"

namespace harrow::sql {

// Ranges that hold every row that can pass the filter, which `rows` has bound.
// Conditions on later parts of the key give the query its `skip`.
KeyRanges PlanKeys(pb::Query& query, const RowBinder& rows);

}  // namespace harrow::sql
