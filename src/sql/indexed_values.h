// What a query's filter lets each of a table's indexes do.
#pragma once

#include <optional>
#include <vector>

#include "base/key_range.h"
#include "harrow.pb.h"
#include "host/table_reader.h"
#include "sql/declaration.h"

namespace harrow::sql {

struct IndexedValues {
  pb::Index index;
  // A row passes only if it has the column, with bytes in these ranges.
  std::optional<KeyRanges> values;
  std::string scan_reason;  // Why there are none.
};

// One for each index that is ready, and for each column that has no such index but is getting one.
std::vector<IndexedValues> FindIndexedValues(const pb::Query& query, const TableInfo& table,
                                             const Declaration& declaration);

}  // namespace harrow::sql
