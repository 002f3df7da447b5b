// The functions that a table's plugins add to SQL. On this side they run in a confined child, on
// any host, so that a crash fails only the statement.
#pragma once

#include <optional>
#include <string>

#include "host/table_reader.h"
#include "sql/syntax.h"

namespace harrow::client {

// The name that the engine knows it by, or nothing if no plugin of the table has it. The plugin is
// fetched if need be.
std::optional<std::string> FindPluginFunction(TableReader& cluster, const TableInfo& table,
                                              const std::string& name);

// Gives each call of such a function that name.
void BindPluginCalls(TableReader& cluster, const TableInfo& table, sql::Syntax& syntax);
sql::Statement WithPluginCalls(TableReader& cluster, const TableInfo& table,
                               sql::Statement statement);

}  // namespace harrow::client
