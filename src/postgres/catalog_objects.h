// The tables and functions of pg_catalog and information_schema that tools use, in DuckDB's SQL.
#pragma once

#include <span>
#include <string_view>

namespace harrow::postgres {

// In its text, @name stands for an earlier object, or for one of the lists that catalog.cc makes.
struct CatalogObject {
  std::string_view name;
  // Of a view, its query. Of a table that is always empty, its columns in brackets. Of a function,
  // one or more of `(arguments) AS value`.
  std::string_view definition;
  bool duckdb_has_it =
      false;  // So a statement on Harrow's tables may call a function of that name.

  bool is_empty_table() const { return definition.starts_with('['); }
  bool is_function() const { return definition.starts_with('('); }
};

std::span<const CatalogObject> CatalogObjects();
const CatalogObject* FindCatalogObject(std::string_view name);

}  // namespace harrow::postgres
