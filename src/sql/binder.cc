#include "sql/binder.h"

#include "base/escape.h"
#include "sql/aggregates.h"
#include "sql/calls.h"
#include "sql/casts.h"
#include "sql/operators.h"

namespace harrow::sql {

Term Binder::Bind(const Syntax& syntax) {
  return Pointing([&] { return syntax.spot; }, [&] { return BindNode(syntax); });
}

Term Binder::BindNode(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::kLiteral) return Term::Constant(syntax.literal);
  if (syntax.kind == Syntax::Kind::kStar) {
    Fail(Code::kInvalid, "* can stand only alone in SELECT, or in count(*)");
  }
  if ((syntax.distinct || !syntax.filter.empty()) && !IsAggregate(syntax)) {
    Fail(Code::kInvalid, "{}() is not an aggregate, so it takes no DISTINCT or FILTER",
         Escape(syntax.name));
  }
  if (std::optional<Term> term = Resolve(syntax)) return *term;
  const bool call = syntax.kind == Syntax::Kind::kFunction;
  Terms arguments;
  arguments.reserve(syntax.arguments.size());
  for (const Syntax& argument : syntax.arguments) {
    const bool bytes = call && arguments.empty() && TakesBytes(syntax.name);
    arguments.push_back(bytes ? BindBytes(argument) : Bind(argument));
  }
  if (call) return BindCall(program_, syntax.name, std::move(arguments));
  if (syntax.kind == Syntax::Kind::kCast) return BindCast(program_, syntax.name, arguments);
  return BindOperator(program_, syntax.name, std::move(arguments));
}

}  // namespace harrow::sql
