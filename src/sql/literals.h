// The constants of a statement, whichever parser has read it.
#pragma once

#include <map>

#include "column/type.h"
#include "sql/syntax.h"
#include "sql/tokens.h"

namespace harrow::sql {

// Throws kInvalid.
Syntax NumberLiteral(const std::string& text);

// Of a string.
Syntax::Spelling SpellingOf(const Token& token);

// The value of each parameter, by the position of its token. Throws kInvalid unless the statement
// has just those parameters.
std::map<size_t, Value> MatchParameters(const std::vector<Token>& tokens,
                                        const std::vector<Value>& parameters);

// Takes a call with no argument. Other dialects' names for the present time are made from now(), so
// that all agree on it.
Syntax ReadClock(Syntax call);

// Throws kUnsupported, for a CAST to CHAR(n).
[[noreturn]] void RefusePadding();

// Whether it is a date or a timestamp with an offset, as a driver writes one.
bool IsLocalTime(std::string_view text);

// Such text, less what that type has no use for.
std::string LocalTimeAs(const std::string& text, Type type);

}  // namespace harrow::sql
