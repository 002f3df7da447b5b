#pragma once

#include <optional>

#include "sql/parser.h"
#include "sql/program.h"

namespace harrow::sql {

// Turns syntax into typed expressions. What names and aggregates mean is up to the subclass.
class Binder {
 public:
  explicit Binder(expr::Expressions& list) : program_(list) {}
  virtual ~Binder() = default;

  Term Bind(const Syntax& syntax);
  Program& program() { return program_; }

 protected:
  // Must answer for every column and aggregate, and may for anything else.
  virtual std::optional<Term> Resolve(const Syntax& syntax) = 0;

  // For the argument of a function that takes bytes.
  virtual Term BindBytes(const Syntax& syntax) { return Bind(syntax); }

 private:
  Term BindNode(const Syntax& syntax);
  Term BindCaseOf(const Syntax& syntax, Terms arguments);
  // Settles \xNN in the arguments, as far as it can yet be settled, and applies the node to them.
  Term Combine(const Syntax& syntax, Terms arguments);
  Term Apply(const Syntax& syntax, Terms arguments);

  Program program_;
};

}  // namespace harrow::sql
