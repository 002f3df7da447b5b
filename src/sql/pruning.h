// The families that a query need not read.
#pragma once

#include <set>
#include <string>

#include "host/table_reader.h"

namespace harrow::sql {

// The families that the answer depends on, or none if it depends on all. A row exists if any
// family has it, so the others can be left out only if a row of NULLs would change nothing.
std::set<std::string> NeededFamilies(const pb::Query& query, const TableInfo& table = {});

// Whether the expression is sure to be NULL if the row's key and all its columns are.
bool IsNullWithNoRow(const pb::Query& query, uint32_t expression);

}  // namespace harrow::sql
