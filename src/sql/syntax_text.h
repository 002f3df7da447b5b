#pragma once

#include <string>

#include "sql/syntax.h"

namespace harrow::sql {

// An expression as SQL, for people to read. Long lists and texts are cut short.
std::string SyntaxText(const Syntax& syntax);

}  // namespace harrow::sql
