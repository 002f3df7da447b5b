// Parquet and Arrow, for `--format parquet` and for `load`. These are as in full::Engine.
#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

void WriteParquet(db::DuckDB& database, const full::ArrowRows& rows, const std::string& path);
std::unique_ptr<full::LaneTable> ReadParquet(db::DuckDB& database, const std::string& path);
std::unique_ptr<full::LaneTable> ReadArrow(db::DuckDB& database, full::ArrowRows rows);

}  // namespace harrow::duck
