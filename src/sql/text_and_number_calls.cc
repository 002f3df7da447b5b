// Functions of text and numbers that are made from others, or whose arguments must be checked.
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <numbers>

#include "base/escape.h"
#include "sql/made_functions.h"
#include "sql/operators.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

// This and the next pass over NULL.
Term Concat(Program& program, const Terms& values) {
  Term joined = Term::Constant("");
  for (const Term& value : values) {
    const Term text = Coalesce(program, {program.Text(value), Term::Constant("")});
    joined = &value == values.data() ? text : program.Call("_join", {joined, text});
  }
  return joined;
}

// Each value is given a separator before it, and the first of those is then cut off.
Term ConcatWithSeparator(Program& program, const Terms& arguments) {
  const Term separator = program.Text(arguments[0]);
  Terms pieces;
  for (const Term& value : std::span(arguments).subspan(1)) {
    pieces.push_back(program.Call("_join", {separator, value}));
  }
  const Term start =
      Calculate(program, pb::Expression::ADD, program.Call("octet_length", {separator}),
                Term::Constant(Decimal{1}));
  return program.Call("slice", {Concat(program, pieces), start});
}

Term Substring(Program& program, Terms arguments) {
  if (const auto* start = arguments[1].Holds<Decimal>(); start != nullptr && start->units == 0) {
    Fail(Code::kInvalid, "dialects disagree on a start of 0; the first character is at 1");
  }
  return program.Call("substr", std::move(arguments));
}

Term RegexpReplace(Program& program, Terms arguments) {
  const auto* pattern = arguments[1].Holds<std::string>();
  const auto* replacement = arguments[2].Holds<std::string>();
  int group = 0;
  if (pattern != nullptr && replacement != nullptr &&
      RE2::PartialMatch(*replacement, R"(\$([1-9]))", &group) &&
      group <= RE2(*pattern, RE2::Quiet).NumberOfCapturingGroups()) {
    Fail(Code::kInvalid,
         "${0} is a group in some dialects and text in others; write \\{0} for the group, or for "
         "the text use (?:...) in the pattern",
         group);
  }
  const auto* flags = arguments.size() > 3 ? arguments[3].Holds<std::string>() : nullptr;
  if (flags != nullptr && !Among(*flags, {"", "g"})) Lack(Code::kInvalid, "the only flag is 'g'");
  return program.Call("regexp_replace", std::move(arguments));
}

// Phoenix's and MySQL's, which give NULL where nothing matches.
Term RegexpSubstring(Program& program, const Terms& arguments) {
  return program.Case({program.Call("regexp_like", arguments),
                       program.Call("regexp_extract", arguments), Term::Constant(Null{})});
}

// It takes the sign of the divisor.
Term PositiveModulo(Program& program, const Terms& sides) {
  const Term rest = BindOperator(program, "%", sides);
  return BindOperator(program, "%", {BindOperator(program, "+", {rest, sides[1]}), sides[1]});
}

MadeFunction Rounding(const std::string& name, size_t most_arguments) {
  return {1, 2, [=](Program& program, const Terms& arguments) {
            if (arguments.size() == 2 && NamesTimeUnit(arguments[1])) {
              return RoundTime(program, name, arguments);
            }
            if (arguments.size() > most_arguments) {
              Fail(Code::kInvalid, "{}() takes one number, or a time and its unit", name);
            }
            return program.Call(name, arguments);
          }};
}

}  // namespace

MadeFunctions TextAndNumberFunctions() {
  return {
      {"concat", {1, MadeFunction::kAny, Concat}},
      {"concat_ws", {2, MadeFunction::kAny, ConcatWithSeparator}},
      {"substr", {2, 3, Substring}},
      {"regexp_replace", {3, 4, RegexpReplace}},
      {"regexp_substr", {2, 2, RegexpSubstring}},
      {"space",
       {1, 1,
        [](Program& in, const Terms& it) {
          return in.Call("repeat", {Term::Constant(" ").As(Type::kText), it[0]});
        }}},
      {"to_number", {1, 1, [](Program& in, const Terms& it) { return in.Number(it[0]); }}},
      {"mod", {2, 2, [](Program& in, const Terms& sides) { return BindOperator(in, "%", sides); }}},
      {"pmod", {2, 2, PositiveModulo}},
      {"pi", {0, 0, [](Program&, const Terms&) { return Term::Constant(std::numbers::pi); }}},
      {"round", Rounding("round", 2)},
      {"trunc", Rounding("trunc", 2)},
      {"floor", Rounding("floor", 1)},
      {"ceil", Rounding("ceil", 1)},
  };
}

}  // namespace harrow::sql
