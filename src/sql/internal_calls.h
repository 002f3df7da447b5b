// Calls that no user writes. They say in a tree what a larger statement needs of Harrow.
#pragma once

#include <string_view>

#include "sql/syntax.h"

namespace harrow::sql {

// (x): x itself, but never a position in GROUP BY, nor a column that is taken as it is stored.
inline constexpr std::string_view kValueCall = "value";
// (column): its bytes as they are stored.
inline constexpr std::string_view kStoredCall = "stored";
// (x): x as sum() reads it, and as bool_and() does.
inline constexpr std::string_view kNumberCall = "number";
inline constexpr std::string_view kConditionCall = "condition";
// (x, y, ...): x, with the type that it takes beside the others.
inline constexpr std::string_view kAlikeCall = "alike";
// (key, value): bytes that order the rows of arg_min(value, key), ties too.
inline constexpr std::string_view kRankCall = "rank";
// An aggregate of text with no type, from which its min and max can be read.
inline constexpr std::string_view kCensusCall = "census";
// Any other name is that of a function of the engine.

inline Syntax Internal(std::string_view name, std::vector<Syntax> arguments) {
  return {Syntax::Kind::kInternal, std::string(name), std::move(arguments)};
}

inline bool IsInternal(const Syntax& syntax, std::string_view name) {
  return syntax.kind == Syntax::Kind::kInternal && syntax.name == name;
}

// `name` is what messages call it.
inline Syntax ArgumentAt(size_t position, std::string name = {}) {
  return {.kind = Syntax::Kind::kArgument, .name = std::move(name), .literal = Decimal{position}};
}

inline size_t PositionOf(const Syntax& argument) {
  return static_cast<size_t>(std::get<Decimal>(argument.literal).units);
}

}  // namespace harrow::sql
