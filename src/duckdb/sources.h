// The first pass over a parsed statement: each of Harrow's tables becomes a table function.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Has the host open the tables, and gives the query a scan of each mention, with the columns of *.
void ReplaceSources(Query& query, std::span<db::unique_ptr<db::SQLStatement>> statements);

// Of a source that has been replaced. Nothing for any other.
std::optional<size_t> MentionOf(const db::TableRef& source);

}  // namespace harrow::duck
