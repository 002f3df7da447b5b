#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

// As full::Engine::Run(): parses the statement, rewrites it, and has DuckDB plan and run it.
full::Outcome RunStatement(db::DuckDB& database, const full::Respelled& statement, sql::Verb verb,
                           full::Host& host);

std::unique_ptr<full::LaneTable> RunScratch(db::DuckDB& database, const full::Scratch& scratch);

}  // namespace harrow::duck
