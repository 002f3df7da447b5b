// The pass before DuckDB's parser. It puts Harrow's spellings into forms that DuckDB has, and
// leaves DuckDB's own as they are.
#pragma once

#include <functional>

#include "full/bridge.h"
#include "sql/tokens.h"

namespace harrow::full {

// `tokens` point into `source`. `place` is given each path that the statement reads, and returns
// the one to use. Throws kInvalid or kUnsupported.
Respelled Respell(std::string_view source, std::vector<sql::Token> tokens,
                  const std::vector<Value>& parameters,
                  const std::function<std::string(const std::string&)>& place);

}  // namespace harrow::full
