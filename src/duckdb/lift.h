// From DuckDB's bound expressions back to Harrow's trees, as far as they mean the same.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// Says what stands for a part that Harrow has no tree for, such as a column. Nothing: give up.
using Leaf = std::function<std::optional<Syntax>(Bound&)>;

// It changes nothing itself.
std::optional<Syntax> Lift(Bound& expression, const Leaf& leaf);

Syntax CastSyntax(Syntax value, Type type);

// Takes off a cast of DuckDB's, if there is one.
Bound& Uncast(Bound& expression);

// Joins an operator or a call to those of Harrow's below it, so that they are one expression.
class Fusion {
 public:
  explicit Fusion(Query& query) : query_(query) {}

  // The tree of an operand, which must outlive this. Nothing if Harrow lacks its type.
  std::optional<Syntax> Add(Bound& operand);

  // Whether working out the arguments of that tree could fail. DuckDB does so for every row.
  bool HasFallibleArgument(const Syntax& syntax) const;

  full::Typing TypeOf(const Syntax& syntax) const;

  // Takes from the operands what the tree needs.
  Bound Make(Syntax syntax);

 private:
  std::optional<Syntax> AddLeaf(Bound& leaf);

  Query& query_;
  std::vector<Bound*> leaves_;
  std::vector<Shape> shapes_;
};

bool HasArgument(const Syntax& syntax);

// Puts `arguments` in their places.
Syntax Substituted(Syntax syntax, std::span<const Syntax> arguments);

}  // namespace harrow::duck
