// Queries of pg_catalog and information_schema. DuckDB runs each on tables made for it alone.
#pragma once

#include "api/parameters.h"
#include "api/state.h"
#include "postgres/settings.h"

namespace harrow::postgres {

QueryResult QueryCatalog(const std::string& sql, std::span<const api::Parameter> parameters,
                         const std::shared_ptr<api::State>& client, const Settings& settings);

}  // namespace harrow::postgres
