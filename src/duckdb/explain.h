// A plan in words. Each scan gives its own steps; DuckDB's say why they are not on the servers.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Gives the host the steps, in the order in which they run.
void ExplainPlan(Query& query, db::LogicalOperator& plan);

// The tables and files that the operator's rows come from.
std::string SourcesText(const Query& query, db::LogicalOperator& op);

}  // namespace harrow::duck
