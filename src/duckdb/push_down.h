// Once DuckDB has optimised a plan: moves into Harrow's scans all the work that they can take.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// A filter, a projection, a grouping, a sort or a limit that stands right on a scan becomes part of
// it, and then so may the operator above.
void AbsorbOperators(Query& query, Plan& plan);

// Where a join lies between, the servers still work out each expression of one table. With more
// care than kNone, the opposite: cells travel as stored, and are decoded where they are used.
void PlaceExpressions(Query& query, Plan& plan);

}  // namespace harrow::duck
