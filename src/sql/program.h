#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/value.h"
#include "column/type.h"
#include "expr/evaluator.h"

namespace harrow::sql {

std::string_view TypeName(Type type);

// Where text comes from. That decides how it is ordered, and how \xNN is read beside it.
struct TextOrigin {
  enum class Kind {
    kTyped,    // It is known to be text, and is ordered by its bytes.
    kRowKey,   // So is this, but what a function cuts from it has no type.
    kUntyped,  // It may hold numbers.
    kQuoted,   // A constant, which the user may mean as a number or a date.
  };

  Kind kind = Kind::kTyped;
  std::string name = {};    // What to call it, if it has no type.
  bool in_key = false;      // It is made from a row key or a qualifier.
  bool bytes = false;       // The user has given it the type `bytes`.
  bool local_time = false;  // As Syntax::Spelling says.
};

// A typed expression. A constant joins the program only when it is needed there, so that it can
// first take the type of what it meets.
struct Term {
  Type type = Type::kText;
  std::optional<Value> constant = {};
  uint32_t id = 0;
  TextOrigin origin = {};
  // If a string in it holds \xNN, and nothing has yet said which is meant: its value with bytes.
  std::shared_ptr<const Term> unescaped = {};
  // If it is a column that `load` took for floating point: the expression of its text.
  std::optional<uint32_t> guessed_from = {};

  static Term Constant(Value value);

  // The same value in the engine.
  Term As(Type other) const { return {other, constant, id}; }
  Term Plain() const;

  bool IsUntyped() const {
    return type == Type::kText && origin.kind == TextOrigin::Kind::kUntyped;
  }
  bool IsNull() const { return constant && std::holds_alternative<Null>(*constant); }

  template <class T>
  const T* Holds() const {
    return constant ? std::get_if<T>(&*constant) : nullptr;
  }
};

using Terms = std::vector<Term>;

// Builds a list of expressions under SQL's rules for types. Equal expressions get one id, and one
// of constants alone is worked out at once. Throws kInvalid where the types do not fit.
class Program {
 public:
  using Op = pb::Expression::Op;

  // The expressions are added to `list`, which must outlive the program.
  explicit Program(expr::Expressions& list) : list_(list) {}

  uint32_t Id(const Term& term);
  uint32_t Condition(const Term& term) { return Id(Convert(term, Type::kBoolean)); }

  Term Input(uint32_t input, Type type);
  Term Apply(Op op, Type type, const Terms& arguments);
  Term Call(std::string_view name, Terms arguments);

  // Only ever widens: text to anything, exact to floating point, date to time, NULL to anything.
  Term Convert(const Term& term, Type type);
  Term Number(const Term& term);
  Term Time(const Term& term);
  Term Text(const Term& term);

  // Gives them all the widest of their types.
  Terms Alike(Terms terms);

  Term Logic(Op op, Terms arguments);
  Term IsNull(const Term& term) { return Apply(pb::Expression::IS_NULL, Type::kBoolean, {term}); }
  Term Compare(Op op, const Term& a, const Term& b);
  Term In(const Term& value, std::span<const Term> list);

  // Pairs of a condition and its value, then the value if none holds.
  Term Case(Terms parts);

  // IS NOT DISTINCT FROM.
  Term Same(const Term& a, const Term& b);

  // The value, but any row for which the condition is false fails with that message.
  Term Require(const Term& condition, const std::string& problem, const Term& value);

 private:
  Term Add(const pb::Expression& expression, Type type);
  Term Complete(pb::Expression expression, Type type, const Terms& arguments);

  expr::Expressions& list_;
  std::map<std::string, uint32_t> ids_;  // By serialised expression.
  size_t constant_bytes_ = 0;            // Of all the text that has been worked out.
};

}  // namespace harrow::sql
