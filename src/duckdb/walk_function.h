// The table function that stands for each walk() of a statement.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Its argument is a position among the query's walks.
inline constexpr const char* kWalkFunction = "harrow_walk";

// Has the host plan the user's call, and returns that position.
size_t AddWalk(Query& query, const db::FunctionExpression& call);

// Null for any other operator.
const full::WalkTable* WalkOf(const db::LogicalOperator& op);

void RegisterWalkFunction(db::ExtensionLoader& loader);

}  // namespace harrow::duck
