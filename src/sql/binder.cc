#include "sql/binder.h"

#include "base/escape.h"
#include "functions/of_plugins.h"
#include "sql/aggregates.h"
#include "sql/calls.h"
#include "sql/casts.h"
#include "sql/internal_calls.h"
#include "sql/operators.h"
#include "sql/two_readings.h"

namespace harrow::sql {

namespace {

Term BindLiteral(const Syntax& syntax) {
  Term term = Term::Constant(syntax.literal);
  if (syntax.spelling == Syntax::Spelling::kHex) term.origin = {};
  term.origin.local_time = syntax.spelling == Syntax::Spelling::kLocalTime;
  if (syntax.spelling == Syntax::Spelling::kTwoReadings) {
    term.unescaped = std::make_shared<Term>(Term::Constant(Unescape(*term.Holds<std::string>())));
  }
  return term;
}

// MySQL reads 0x41 beside text as the byte A, and elsewhere as 65.
void CheckHexNumbers(const Syntax& syntax, const Terms& arguments) {
  if (!Among(syntax.name, {"=", "<", "<=", "in", "between", "same", "case of", "||", "like"}) ||
      std::ranges::count(arguments, Type::kText, &Term::type) == 0) {
    return;
  }
  for (const Syntax& argument : syntax.arguments) {
    if (argument.spelling == Syntax::Spelling::kHex &&
        std::holds_alternative<Decimal>(argument.literal)) {
      Fail(Code::kInvalid, "beside text, 0x... may be a number or bytes; write X'...', or digits");
    }
  }
}

Term BindInternal(Program& program, std::string_view name, Terms arguments) {
  const Term& first = arguments[0];
  if (name == kValueCall) return first;
  if (name == kNumberCall) return Summand(program, first);
  if (name == kConditionCall) return program.Convert(first, Type::kBoolean);
  if (name == kAlikeCall) return program.Alike(std::move(arguments))[0];
  if (name == kRankCall) return RankedValue(program, first, arguments[1], false);
  return program.Call(name, std::move(arguments));
}

}  // namespace

Term Binder::Bind(const Syntax& syntax) {
  return Pointing([&] { return syntax.span; }, [&] { return BindNode(syntax); });
}

Term Binder::BindNode(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::kLiteral) return BindLiteral(syntax);
  if (syntax.kind == Syntax::Kind::kStar) {
    Fail(Code::kInvalid, "* can stand only alone in SELECT, or in count(*)");
  }
  if ((syntax.distinct || !syntax.filter.empty()) && !IsAggregate(syntax)) {
    Lack(Code::kInvalid, "{}() is not an aggregate, so it takes no DISTINCT or FILTER",
         Escape(functions::PlainName(syntax.name)));
  }
  if (std::optional<Term> term = Resolve(syntax)) return *term;
  if (IsInternal(syntax, kStoredCall)) return BindBytes(syntax.arguments[0]);
  const bool call = syntax.kind == Syntax::Kind::kFunction;
  Terms arguments;
  arguments.reserve(syntax.arguments.size());
  for (const Syntax& argument : syntax.arguments) {
    const bool bytes = call && arguments.empty() && TakesBytes(syntax.name);
    arguments.push_back(bytes ? BindBytes(argument) : Bind(argument));
  }
  if (syntax.kind == Syntax::Kind::kInternal) {
    return BindInternal(program_, syntax.name, std::move(arguments));
  }
  CheckHexNumbers(syntax, arguments);
  if (!call && syntax.name == "case of") return BindCaseOf(syntax, std::move(arguments));
  return Combine(syntax, std::move(arguments));
}

// The subject is compared with each WHEN on its own, and so says nothing of the THENs.
Term Binder::BindCaseOf(const Syntax& syntax, Terms arguments) {
  for (size_t i = 1; i + 1 < arguments.size(); i += 2) {
    arguments[i] = Combine({Syntax::Kind::kOperator, "=", {{}, syntax.arguments[i]}},
                           {arguments[0], arguments[i]});
  }
  arguments.erase(arguments.begin());
  return Combine({Syntax::Kind::kOperator, "case"}, std::move(arguments));
}

Term Binder::Combine(const Syntax& syntax, Terms arguments) {
  const std::optional<Terms> unescaped = UnescapedArguments(syntax, arguments);
  if (!unescaped) return Apply(syntax, std::move(arguments));
  if (std::ranges::any_of(arguments, [](const Term& it) { return it.origin.in_key; })) {
    return Apply(syntax, *unescaped);
  }
  Term as_typed = Apply(syntax, std::move(arguments));
  const Term with_bytes = Apply(syntax, *unescaped);
  if (as_typed.constant || OnlyBuildsText(syntax)) {
    as_typed.unescaped = std::make_shared<Term>(with_bytes);
    return as_typed;
  }
  return program_.Require(program_.Same(as_typed, with_bytes), TwoReadingsProblem(syntax),
                          as_typed);
}

Term Binder::Apply(const Syntax& syntax, Terms arguments) {
  for (Term& argument : arguments) argument.unescaped.reset();
  if (syntax.kind == Syntax::Kind::kFunction) {
    return BindCall(program_, syntax.name, std::move(arguments));
  }
  if (syntax.kind == Syntax::Kind::kCast) return BindCast(program_, syntax.name, arguments);
  return BindOperator(program_, syntax.name, std::move(arguments));
}

}  // namespace harrow::sql
