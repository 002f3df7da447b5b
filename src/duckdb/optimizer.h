// Harrow's turns in DuckDB's planning: one before DuckDB's own optimisers, and one after.
#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

void RegisterOptimizer(db::DBConfig& config);

}  // namespace harrow::duck
