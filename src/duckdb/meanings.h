// Before DuckDB optimises a plan: gives Harrow's meaning to what DuckDB has made without asking,
// such as the comparisons of USING and IN, and the order of a sort.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

void KeepMeanings(Query& query, db::ClientContext& context, Plan& plan);

}  // namespace harrow::duck
