#include "sql/operators.h"

#include "base/calendar.h"
#include "sql/casts.h"

namespace harrow::sql {
namespace {

using E = pb::Expression;

Term Times(Program& program, const Term& number, Int128 factor) {
  return program.Apply(E::MULTIPLY, Type::kExact, {number, Term::Constant(Decimal{factor})});
}

// A date stays one if the interval is whole days.
Term Shift(Program& program, const Term& time, const Term& interval, bool back) {
  const Term moved = program.Call(interval.type == Type::kMonths ? "_add_months" : "_add_time",
                                  {time, Times(program, interval.Plain(), back ? -1 : 1)});
  const bool stays = time.type == Type::kDate && interval.type != Type::kSpan;
  return stays ? program.Call("_date_of", {moved}) : moved;
}

Term CalculateTime(Program& program, E::Op op, Term a, Term b) {
  if (op != E::SUBTRACT && (IsInterval(a.type) || IsDated(b.type))) std::swap(a, b);
  if (op == E::MULTIPLY && IsInterval(b.type)) {
    const Term factor =
        a.type == Type::kReal ? program.Call("_exact", {a}) : program.Convert(a, Type::kExact);
    const bool whole = factor.Holds<Decimal>() != nullptr && factor.Holds<Decimal>()->scale == 0;
    return program.Apply(op, b.type == Type::kDays && !whole ? Type::kSpan : b.type, {factor, b});
  }
  const bool back = op == E::SUBTRACT;
  if ((back || op == E::ADD) && IsInterval(b.type)) return Shift(program, a, b, back);
  const auto* text = b.Holds<std::string>();
  if (back && !IsTime(a.type) && (b.type == Type::kDate || (text != nullptr && IsIsoDate(*text)))) {
    return program.Call("date_diff", {Term::Constant("day"), b, program.Convert(a, Type::kDate)});
  }
  if ((back || op == E::ADD) && a.type == Type::kDate && !IsTime(b.type)) {
    return Shift(program, a, IntervalOf(program, b, "day"), back);
  }
  Lack(Code::kInvalid,
       "that arithmetic does not work on {} and {}; add an INTERVAL, or use date_diff()",
       TypeName(a.type), TypeName(b.type));
}

Term BindLike(Program& program, bool any_case, Terms operands) {
  if (operands.size() == 2) operands.push_back(Term::Constant(""));
  const auto* escape = operands.back().Holds<std::string>();
  if (escape == nullptr || escape->size() > 1) {
    Fail(Code::kInvalid, "ESCAPE takes one ASCII character");
  }
  for (Term& operand : operands) operand = any_case ? program.Call("lower", {operand}) : operand;
  return program.Call("_like", std::move(operands));
}

// On the right is a path, a field's name, or a position in an array.
Term BindJsonField(Program& program, Terms sides) {
  if (const auto* position = sides[1].Holds<Decimal>()) {
    sides[1] = Term::Constant("$[" + position->ToString() + "]");
  }
  return program.Call("json_text", std::move(sides));
}

}  // namespace

Term Calculate(Program& program, E::Op op, Term a, Term b) {
  const auto of_time = [](const Term& it) { return it.Plain().type != it.type; };
  if (of_time(a) || of_time(b)) return CalculateTime(program, op, std::move(a), std::move(b));
  const Type type = a.type == Type::kReal || b.type == Type::kReal ? Type::kReal : Type::kExact;
  return program.Apply(op, op == E::DIVIDE ? Type::kReal : type,
                       {program.Convert(a, type), program.Convert(b, type)});
}

Term BindOperator(Program& program, std::string_view name, Terms operands) {
  using Ops = std::map<std::string_view, E::Op>;
  static const Ops kLogic = {{"and", E::AND}, {"or", E::OR}, {"not", E::NOT}};
  static const Ops kComparisons = {{"=", E::EQUAL}, {"<", E::LESS}, {"<=", E::LESS_OR_EQUAL}};
  static const Ops kArithmetic = {
      {"+", E::ADD}, {"-", E::SUBTRACT}, {"*", E::MULTIPLY}, {"/", E::DIVIDE}, {"%", E::REMAINDER}};

  static const std::map<std::string_view, std::string_view> kCalls = {
      {"||", "_join"},       {"^", "power"},
      {"div", "div"},        {"~", "regexp_like"},
      {"~*", "regexp_like"}, {"&", "bitand"},
      {"|", "bitor"},        {"<<", "shiftleft"},
      {">>", "shiftright"},  {">>>", "shiftrightunsigned"}};
  if (kLogic.contains(name)) return program.Logic(kLogic.at(name), std::move(operands));
  const Term first = operands[0];
  if (name == "is null") return program.IsNull(first);
  if (name == "in") return program.In(first, std::span(operands).subspan(1));
  if (name == "between") {
    return program.Logic(E::AND, {program.Compare(E::LESS_OR_EQUAL, operands[1], first),
                                  program.Compare(E::LESS_OR_EQUAL, first, operands[2])});
  }
  if (kComparisons.contains(name)) {
    return program.Compare(kComparisons.at(name), first, operands[1]);
  }
  if (kArithmetic.contains(name)) {
    return Calculate(program, kArithmetic.at(name), first, operands[1]);
  }
  if (name == "case") return program.Case(std::move(operands));
  if (name.ends_with("like")) return BindLike(program, name == "ilike", std::move(operands));
  if (name == "same") return program.Same(first, operands[1]);
  if (name == "->" || name == "->>") return BindJsonField(program, std::move(operands));
  if (name == "~*") operands[1] = program.Call("_join", {Term::Constant("(?i)"), operands[1]});
  if (kCalls.contains(name)) return program.Call(kCalls.at(name), std::move(operands));
  Lack(Code::kUnsupported, "the operator {} is not supported", name);
}

}  // namespace harrow::sql
