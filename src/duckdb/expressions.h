// The last pass over a parsed statement: each operator, call and cast that Harrow has becomes a
// Node, and each of its aggregates the function that stands for it. One is rewritten at a time, and
// equal ones alike, so that DuckDB still finds an expression of GROUP BY in the SELECT list.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

void RewriteExpressions(Query& query, db::ClientContext& context,
                        std::span<db::unique_ptr<db::SQLStatement>> statements);

}  // namespace harrow::duck
