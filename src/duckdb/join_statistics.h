#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// DuckDB orders joins by how many different values their keys have, which HBase does not know. Most
// joins are on the key of one table. So columns that are joined are taken to have as many values as
// the smallest of their tables has rows.
void GuessDistinctKeys(Query& query, db::ClientContext& context, Plan& plan);

}  // namespace harrow::duck
