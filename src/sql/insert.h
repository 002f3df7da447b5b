// INSERT and CREATE TABLE ... AS, as far as the query that gives their rows.
#pragma once

#include <string>
#include <vector>

#include "sql/syntax.h"
#include "sql/tokens.h"

namespace harrow::sql {

struct Insert {
  bool creates = false;
  Statement target;                  // Only its table.
  std::vector<std::string> columns;  // None: all, or those of the query.
  std::vector<std::string> key;      // Of a new table.
  // The statement with spaces for all that comes before the query, so that errors point right.
  std::string query;
  bool of_values = false;
};

// Whether a statement that starts with the word writes rows that it has worked out.
inline bool WritesRows(std::string_view word) {
  return Among(word, {"insert", "upsert", "create", "update"});
}

// Throws kInvalid or kUnsupported, as an ErrorAt.
Insert ParseInsert(const std::string& sql);

}  // namespace harrow::sql
