#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Where a grouping cannot go to the servers whole, because a join lies below it or it has several
// sets of keys, they can still total one table's rows by all that is used of them. The join then
// takes those few totals for the many rows, and the grouping adds them up.
void PushPartialTotals(Query& query, db::Optimizer& optimizer, Plan& plan);

}  // namespace harrow::duck
