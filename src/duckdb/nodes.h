// Binding the user's operators, calls and casts with Harrow's meaning, once DuckDB has bound their
// operands and so found their types.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Its first argument is the number of a Node of the query.
inline constexpr const char* kNodeFunction = "harrow_node";

// Gives the two sides of a comparison one type, by Harrow's rules. They must have types of
// Harrow's.
void MakeAlike(Query& query, db::ClientContext& context, Bound& left, Bound& right);

void RegisterNodes(db::ExtensionLoader& loader);

}  // namespace harrow::duck
