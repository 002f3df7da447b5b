#include "sql/program.h"

#include "sql/literals.h"

#include "base/numeral.h"
#include "base/written_date.h"
#include "functions/census.h"
#include "functions/of_plugins.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

pb::Expression ConstantExpression(const Term& term) {
  pb::Expression expression;
  expression.set_op(pb::Expression::CONSTANT);
  expression.set_type(EngineType(term.type));
  AppendValue(*expression.mutable_values(), View(*term.constant));
  return expression;
}

Value WorkOut(pb::Expression expression, const Terms& constants) {
  expr::Expressions list;
  for (const Term& constant : constants) {
    expression.add_arguments(list.size());
    *list.Add() = ConstantExpression(constant);
  }
  *list.Add() = std::move(expression);
  expr::Evaluator evaluator(list, {});
  const ValueView value = evaluator.Evaluate(list.size() - 1, evaluator.Begin(1)).Get(0);
  const auto* text = std::get_if<std::string_view>(&value);
  if (text != nullptr && text->size() > kMaxStatementBytes) {
    Fail(Code::kInvalid, "a constant passes the limit of {} bytes", kMaxStatementBytes);
  }
  return Own(value);
}

const functions::Function& ChooseFunction(std::string_view name, const Terms& arguments) {
  if (const functions::Function* added = functions::FindOfPlugin(name)) {
    if (added->takes.size() == arguments.size()) return *added;
    Fail(Code::kInvalid, "{}() takes {} argument{}, not {}", functions::PlainName(name),
         added->takes.size(), added->takes.size() == 1 ? "" : "s", arguments.size());
  }
  std::vector<pb::Type> types;
  for (const Term& argument : arguments) {
    // Where a function takes text or a number, a date is text.
    types.push_back(argument.type == Type::kDate ? pb::TEXT : EngineType(argument.type));
  }
  if (const functions::Function* exact = functions::Find(name, types)) return *exact;
  const functions::Function* chosen = nullptr;
  std::vector<size_t> counts;
  for (const functions::Function& function : functions::AllFunctions()) {
    if (function.name != name) continue;
    if (std::ranges::count(counts, function.takes.size()) == 0) {
      counts.push_back(function.takes.size());
    }
    if (function.takes.size() != types.size()) continue;
    if (chosen == nullptr || (types[0] == pb::DOUBLE && function.takes[0] == Type::kReal)) {
      chosen = &function;
    }
  }
  if (chosen == nullptr) {
    Lack(Code::kInvalid, "{}() takes {} argument{}, not {}", name, fmt::join(counts, " or "),
         counts == std::vector<size_t>{1} ? "" : "s", types.size());
  }
  return *chosen;
}

// Of the text that a function gives.
TextOrigin OriginOfResult(const std::string& function, const Terms& arguments) {
  using enum TextOrigin::Kind;
  if (function == "hex") return {};
  TextOrigin origin{
      .in_key = std::ranges::any_of(arguments, [](const Term& it) { return it.origin.in_key; })};
  if (function.starts_with('_') || function.starts_with("to_") || functions::IsOfPlugin(function)) {
    return origin;
  }
  const TextOrigin::Kind from = arguments[0].origin.kind;
  const bool constant =
      std::ranges::all_of(arguments, [](const Term& it) { return it.constant.has_value(); });
  if (constant) {
    origin.kind = from;
  } else if (from == kUntyped || from == kRowKey || function == "json_text") {
    origin = {kUntyped, function + "(...)", origin.in_key};
  }
  return origin;
}

// Of text that may be any of these values. One that is known to be text decides.
TextOrigin OriginOfAny(const Terms& values) {
  TextOrigin origin;
  bool typed = false;
  bool in_key = false;
  for (const Term& value : values) {
    if (value.IsUntyped() && origin.name.empty()) origin = value.origin;
    typed |= !value.IsUntyped() && !value.constant;
    in_key |= value.origin.in_key;
  }
  if (typed) origin = {};
  origin.in_key = in_key;
  origin.bytes = std::ranges::any_of(values, [](const Term& it) { return it.origin.bytes; });
  return origin;
}

// Whether it is a constant whose bytes might not order it as the user expects.
bool IsQuotedNumberOrDate(const Term& term) {
  const auto* text = term.Holds<std::string>();
  if (text == nullptr || term.type != Type::kText ||
      term.origin.kind != TextOrigin::Kind::kQuoted) {
    return false;
  }
  return Numeral::Parse(*text) || functions::IsGroupedNumber(*text) || IsWrittenDate(*text);
}

}  // namespace

std::string_view TypeName(Type type) {
  if (type == Type::kText) return "text";
  if (type == Type::kBoolean) return "a condition";
  if (type == Type::kDate) return "a date";
  if (IsTime(type)) return "a timestamp";
  if (IsInterval(type)) return "an interval";
  return type == Type::kReal ? "a floating-point number" : "an exact number";
}

Term Term::Constant(Value value) {
  Type type = Type::kText;
  if (std::holds_alternative<bool>(value)) type = Type::kBoolean;
  if (std::holds_alternative<Decimal>(value)) type = Type::kExact;
  if (std::holds_alternative<double>(value)) type = Type::kReal;
  return {.type = type, .constant = std::move(value), .origin = {TextOrigin::Kind::kQuoted}};
}

Term Term::Plain() const { return EngineType(type) == pb::DECIMAL ? As(Type::kExact) : *this; }

Term Program::Add(const pb::Expression& expression, Type type) {
  const auto [entry, added] = ids_.try_emplace(expression.SerializeAsString(), list_.size());
  if (added) *list_.Add() = expression;
  if (list_.size() > kMaxExpressions) {
    Fail(Code::kInvalid, "the query has more than the limit of {} different expressions",
         kMaxExpressions);
  }
  return {.type = type, .id = entry->second};
}

uint32_t Program::Id(const Term& term) {
  return term.constant ? Add(ConstantExpression(term), term.type).id : term.id;
}

Term Program::Input(uint32_t input, Type type) {
  pb::Expression expression;
  expression.set_op(pb::Expression::INPUT);
  expression.set_type(EngineType(type));
  expression.set_input(input);
  return Add(expression, type);
}

Term Program::Complete(pb::Expression expression, Type type, const Terms& arguments) {
  expression.set_type(EngineType(type));
  if (std::ranges::all_of(arguments, [](const Term& it) { return it.constant.has_value(); }) &&
      arguments.size() < kMaxExpressions) {
    constexpr size_t kMaxConstantBytes = 16 << 20;
    Value value = WorkOut(std::move(expression), arguments);
    if (const auto* text = std::get_if<std::string>(&value)) constant_bytes_ += text->size();
    if (constant_bytes_ > kMaxConstantBytes) {
      Fail(Code::kInvalid, "the constants pass the limit of {} MiB in all",
           kMaxConstantBytes >> 20);
    }
    return {type, std::move(value)};
  }
  for (const Term& argument : arguments) expression.add_arguments(Id(argument));
  return Add(expression, type);
}

Term Program::Apply(Op op, Type type, const Terms& arguments) {
  pb::Expression expression;
  expression.set_op(op);
  return Complete(std::move(expression), type, arguments);
}

Term Program::Call(std::string_view name, Terms arguments) {
  const functions::Function& function = ChooseFunction(name, arguments);
  const TextOrigin origin = OriginOfResult(function.name, arguments);
  Type type = function.gives;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type wanted = function.takes[i];
    Term& argument = arguments[i];
    if (wanted == Type::kAnyTime) {
      argument = Time(argument);
      if (function.gives == Type::kAnyTime) type = argument.type;
    } else if (wanted == Type::kText) {
      argument = Text(argument);
    } else {
      argument = Convert(argument, wanted == Type::kBytes ? Type::kText : wanted);
    }
  }
  pb::Expression expression;
  expression.set_op(pb::Expression::CALL);
  expression.set_function(function.name);
  Term result = Complete(std::move(expression), type, arguments);
  if (type == Type::kText) result.origin = origin;
  return result;
}

Term Program::Convert(const Term& term, Type type) {
  if (term.type == type) return term;
  if (term.IsNull()) return term.As(type);
  // A long IN list has many of these.
  if (const auto* exact = term.Holds<Decimal>(); term.type == Type::kExact && type == Type::kReal) {
    return exact != nullptr ? Term::Constant(exact->ToDouble()) : Call("_real", {term});
  }
  if (const auto* text = term.Holds<std::string>();
      text != nullptr && term.origin.local_time && IsDated(type)) {
    return Convert(Term::Constant(LocalTimeAs(*text, type)), type);
  }
  if (IsTime(type) && IsDated(term.type)) return term.As(type);
  if (IsTime(type) && term.type == Type::kText) return Call("_time", {term}).As(type);
  if (term.type == Type::kText && !IsInterval(type)) {
    if (type == Type::kBoolean) return Call("_boolean", {term});
    if (type == Type::kDate) return Call("_date", {term});
    return Call(type == Type::kReal ? "_real" : "_exact", {term});
  }
  const bool from_epoch = IsDated(type) && term.type == Type::kExact;
  Fail(Code::kInvalid, "{} stands where {} is needed{}", TypeName(term.type), TypeName(type),
       from_epoch ? "; from_epoch_ms() and from_epoch_seconds() make one" : "");
}

Term Program::Number(const Term& term) {
  return term.type == Type::kReal ? term : Convert(term, Type::kExact);
}

Term Program::Time(const Term& term) {
  return IsTime(term.type) ? term : Convert(term, Type::kClock);
}

Term Program::Text(const Term& term) {
  if (term.type == Type::kText) return term;
  if (term.type == Type::kDate) return Call("_date_text", {term});
  if (IsInterval(term.type)) {
    Lack(Code::kInvalid, "an interval can only be added to a date or a timestamp");
  }
  if (!IsTime(term.type)) return Call("_text", {term});
  const Term text = Call("_time_text", {term});
  return term.type == Type::kClock ? text : Call("_join", {text, Term::Constant("+00")});
}

Terms Program::Alike(Terms terms) {
  Type type = Type::kText;
  for (const Term& term : terms) {
    type = std::max(type, term.type);
  }
  const bool guessed =
      std::ranges::any_of(terms, [](const Term& it) { return it.guessed_from.has_value(); });
  for (Term& term : terms) {
    const std::string spelled = guessed && term.constant ? ValueToText(View(*term.constant)) : "";
    if (!Numeral::Scan(spelled).value_or(Numeral()).FitsDouble()) {
      Fail(Code::kInvalid,
           "{} would lose digits beside a column that `load` took for float; declare the column "
           "decimal, or float",
           spelled);
    }
    term = Convert(term, type);
  }
  return terms;
}

Term Program::Logic(Op op, Terms arguments) {
  for (Term& argument : arguments) argument = Convert(argument, Type::kBoolean);
  if (arguments.size() == 1 && op != pb::Expression::NOT) return arguments[0];
  return Apply(op, Type::kBoolean, arguments);
}

Term Program::Compare(Op op, const Term& a, const Term& b) {
  if (op != pb::Expression::EQUAL) {
    const auto symbol = [&](const std::string& strict) {
      return Term::Constant(op == pb::Expression::LESS ? strict : strict + "=");
    };
    if (a.IsUntyped() && b.IsUntyped()) return Call("_compare", {a, b, symbol("<")});
    if (a.IsUntyped() && IsQuotedNumberOrDate(b)) {
      return Call("_compare_quoted", {a, b, symbol("<")});
    }
    if (b.IsUntyped() && IsQuotedNumberOrDate(a)) {
      return Call("_compare_quoted", {b, a, symbol(">")});
    }
  }
  return Apply(op, Type::kBoolean, Alike({a, b}));
}

Term Program::In(const Term& value, std::span<const Term> list) {
  // Constants go into one set for each type that they give the value.
  std::map<Type, std::pair<Term, pb::Expression>> sets;
  Terms tests;
  for (const Term& item : list) {
    const Terms sides = Alike({value, item});
    if (!sides[1].constant) {
      tests.push_back(Apply(pb::Expression::EQUAL, Type::kBoolean, sides));
      continue;
    }
    auto& [subject, set] = sets[sides[0].type];
    subject = sides[0];
    AppendValue(*set.mutable_values(), View(*sides[1].constant));
  }
  auto next = tests.begin();
  for (auto& [type, entry] : sets) {
    entry.second.set_op(pb::Expression::IN);
    next = tests.insert(next, Complete(entry.second, Type::kBoolean, {entry.first})) + 1;
  }
  return Logic(pb::Expression::OR, std::move(tests));
}

Term Program::Case(Terms parts) {
  const auto is_value = [&](size_t i) { return i % 2 == 1 || i + 1 == parts.size(); };
  Terms values;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (is_value(i)) values.push_back(parts[i]);
  }
  values = Alike(std::move(values));
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = is_value(i) ? values[i / 2] : Convert(parts[i], Type::kBoolean);
  }
  Term result = Apply(pb::Expression::CASE, values[0].type, parts);
  if (result.type != Type::kText) return result;
  result.origin = result.constant ? values[0].origin : OriginOfAny(values);
  return result;
}

Term Program::Same(const Term& a, const Term& b) {
  const Terms sides = Alike({a, b});
  const Term equal = Compare(pb::Expression::EQUAL, sides[0], sides[1]);
  const Term both_null = Logic(pb::Expression::AND, {IsNull(sides[0]), IsNull(sides[1])});
  return Case({equal, Term::Constant(true), both_null});
}

Term Program::Require(const Term& condition, const std::string& problem, const Term& value) {
  return Case(
      {Call("_require", {condition, Term::Constant(problem)}), value, Term::Constant(Null{})});
}

}  // namespace harrow::sql
