#pragma once

#include <functional>
#include <string_view>

#include "cli/context.h"

namespace harrow::cli {

using Execute = std::function<void(std::string_view statement)>;

// Runs the statements of the standard input, each of which ends in a semicolon. A script stops at
// its first error. A person at a terminal gets a prompt, and goes on.
void ReadStatements(Context& context, const Execute& execute);

}  // namespace harrow::cli
