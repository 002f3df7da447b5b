// A row key that `load` has made of some columns. Their names stand for the key's parts, so that
// conditions on them become key ranges.
#pragma once

#include "host/table_reader.h"
#include "sql/declaration.h"

namespace harrow::sql {

// Null if `load` has saved no type for the column.
const pb::Schema::Field* SavedField(const pb::Schema& schema, const pb::Column& column);

// The declared column or part that reads as the field does.
Declared DeclaredOf(const pb::Schema::Field& field);

// The parts of a key that is made of those fields.
std::vector<Declared> KeyPartsOf(const std::vector<const pb::Schema::Field*>& fields);

// The table's declaration. If that has no ROWKEY and leaves their names free, it gains those parts.
Declaration DeclarationWithKey(const TableInfo& table);

}  // namespace harrow::sql
