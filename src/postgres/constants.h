#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/tokens.h"

namespace harrow::postgres {

// If PostgreSQL's clients mean something else by that string than Harrow would, how Harrow says it.
std::optional<std::string> RespellConstant(const std::vector<sql::Token>& tokens, size_t at);

}  // namespace harrow::postgres
