// From PostgreSQL's SQL, as tools write it against the catalog, to DuckDB's.
#pragma once

#include <span>
#include <string>

#include "api/parameters.h"

namespace harrow::postgres {

// Whether it names a table or a function of pg_catalog or information_schema.
bool ReadsCatalog(const std::vector<sql::Token>& tokens);

// The catalog's names gain full::kScratchPrefix, and parameters become constants.
std::string TranslateCatalogQuery(const std::string& sql,
                                  std::span<const api::Parameter> parameters);

// A constant of DuckDB's SQL.
std::string StringLiteral(std::string_view text);

}  // namespace harrow::postgres
