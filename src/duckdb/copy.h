// COPY ... TO. The query runs to its end first, so that a file is touched only by one that stands.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Takes the query out of the statement. Throws kUnsupported for COPY ... FROM.
db::unique_ptr<db::SQLStatement> TakeQuery(db::CopyStatement& copy);

// Gives the statement those rows in the place of its query.
void GiveRows(db::CopyStatement& copy, db::unique_ptr<db::ColumnDataCollection> rows,
              const std::vector<std::string>& labels, const full::Host& host);

void RegisterFormulaEscape(db::ExtensionLoader& loader);

}  // namespace harrow::duck
