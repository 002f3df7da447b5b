#pragma once

#include <string_view>
#include <vector>

#include "sql/syntax.h"
#include "sql/tokens.h"

namespace harrow::sql {

// Throws kInvalid, or kUnsupported naming the construct; as an ErrorAt where it can.
Statement Parse(std::string_view sql, const std::vector<Value>& parameters = {});

// Parses VALUES and its rows.
std::vector<std::vector<Syntax>> ParseValues(std::string_view sql,
                                             const std::vector<Value>& parameters);

// Takes EXPLAIN or EXPLAIN ANALYZE off the front. With neither, it gives kSelect.
Verb TakeExplain(std::vector<Token>& tokens);

// Whether its table is one of information_schema or pg_catalog.
bool NamesCatalog(const Statement& statement);

// Parses what may follow WHERE.
Syntax ParseCondition(std::string_view text);

}  // namespace harrow::sql
