// The pass before PostgreSQL's parser. That parser folds names to lower case, cuts them at 63
// bytes, reserves many and has no `family:qualifier`. So it never sees the user's names, strings,
// numbers or parameters: token N becomes "N", 'N' or $N.
#pragma once

#include "sql/tokens.h"

namespace harrow::sql {

struct MaskedStatement {
  std::string text;
  std::vector<Token> tokens;  // A word that is the user's has become a name.
};

// Throws kInvalid or kUnsupported.
MaskedStatement Mask(std::vector<Token> tokens);

// Throws kInvalid past the limit of operators and keywords.
void CheckOperatorCount(const std::vector<Token>& tokens);

// Throws Lacking.
[[noreturn]] void RefuseConstruct(std::string_view construct);

}  // namespace harrow::sql
