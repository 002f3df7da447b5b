#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Calls each item of a SELECT that has no name by its text, as the user typed it. It comes before
// any rewriting, which the result must not show.
void LabelItems(const Query& query, std::span<db::unique_ptr<db::SQLStatement>> statements);

// The first byte of the text that is known to belong to the expression.
std::optional<size_t> StartOf(const db::ParsedExpression& expression);

}  // namespace harrow::duck
