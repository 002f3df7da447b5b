// Calls of scalar functions: those of the engine, and those that are made from them.
#pragma once

#include <set>

#include "sql/program.h"

namespace harrow::sql {

// Harrow's name for one of another database, or one that the parser gives to a special form.
std::string_view UsualName(std::string_view name);

Term BindCall(Program& program, std::string_view name, Terms arguments);

// Whether Harrow has it, or refuses it on purpose.
bool HasFunction(std::string_view name);

// Whether the function takes a column's bytes as they are stored, whatever its type.
bool TakesBytes(std::string_view name);

// Of aggregates too.
std::set<std::string> FunctionNames();

}  // namespace harrow::sql
