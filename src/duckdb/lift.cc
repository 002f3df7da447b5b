#include "duckdb/lift.h"

#include <duckdb/planner/expression/bound_between_expression.hpp>

#include "duckdb/calls.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

using MaybeSyntax = std::optional<Syntax>;

// One subquery on another, each using a column twice, would double a tree at each level.
constexpr size_t kMaxNodes = 4000;

size_t CountNodes(const Syntax& syntax) {
  size_t count = syntax.kind == Syntax::Kind::kLiteral ? 0 : 1;
  for (const Syntax& argument : syntax.arguments) count += CountNodes(argument);
  return count;
}

Syntax Operator(std::string name, std::vector<Syntax> operands) {
  return {Syntax::Kind::kOperator, std::move(name), std::move(operands)};
}

MaybeSyntax LiftConstant(const db::Value& value) {
  if (value.type().id() == TypeId::SQLNULL) return Syntax();
  const std::optional<Shape> shape = ShapeOf(value.type());
  if (!shape) return {};
  if (value.IsNull()) return CastSyntax({}, shape->type);
  if (shape->type == Type::kText) {
    Syntax text{.literal = db::StringValue::Get(value)};
    return shape->binary ? Syntax{Syntax::Kind::kCast, "bytes", {text}} : text;
  }
  if (shape->type == Type::kBoolean) return Syntax{.literal = db::BooleanValue::Get(value)};
  if (IsDated(shape->type)) return CastSyntax({.literal = value.ToString()}, shape->type);
  if (value.type().id() == TypeId::FLOAT) return {};
  if (shape->type == Type::kReal) return Syntax{.literal = db::DoubleValue::Get(value)};
  return Syntax{.literal =
                    Decimal{std::bit_cast<Int128>(db::IntegralValue::Get(value)), shape->scale}};
}

// Only a cast that keeps every value, or that Harrow would make itself.
MaybeSyntax LiftCast(db::BoundFunctionExpression& cast, const Leaf& leaf) {
  Bound& child = db::BoundCastExpression::ChildMutable(cast);
  const std::optional<Shape> from = ShapeOf(child->GetReturnType());
  const std::optional<Shape> to = ShapeOf(cast.GetReturnType());
  if (!from || !to || db::BoundCastExpression::IsTryCast(cast) ||
      cast.GetReturnType().IsJSONType()) {
    return {};
  }
  const TypeId target = cast.GetReturnType().id();
  if (from->type == Type::kExact && to->type == Type::kExact) {
    const bool holds = to->wide() || !db::BoundCastExpression::CastCanThrow(
                                         child->GetReturnType(), cast.GetReturnType(), false);
    return to->scale >= from->scale && holds && target != TypeId::UBIGINT ? Lift(child, leaf)
                                                                          : MaybeSyntax();
  }
  if (from->type == Type::kText && to->type == Type::kText) {
    if (from->binary && !to->binary) return {};
    MaybeSyntax text = Lift(child, leaf);
    return text && from->untyped() && !to->untyped() ? CastSyntax(*text, Type::kText) : text;
  }
  const bool to_real = from->type == Type::kExact && target == TypeId::DOUBLE;
  const bool to_time = IsDated(from->type) && child->GetReturnType().id() != TypeId::TIMESTAMP_NS &&
                       IsOneOf(target, {TypeId::TIMESTAMP, TypeId::TIMESTAMP_TZ});
  const MaybeSyntax value = to_real || to_time ? Lift(child, leaf) : MaybeSyntax();
  return value ? CastSyntax(*value, to->type) : value;
}

std::optional<std::vector<Syntax>> LiftAll(db::vector<Bound>& expressions, const Leaf& leaf) {
  std::vector<Syntax> all;
  for (Bound& expression : expressions) {
    MaybeSyntax one = Lift(expression, leaf);
    if (!one) return {};
    all.push_back(std::move(*one));
  }
  return all;
}

MaybeSyntax Comparison(ExpressionType type, Syntax left, Syntax right) {
  using enum ExpressionType;
  if (type == COMPARE_EQUAL) return Operator("=", {left, right});
  if (type == COMPARE_NOTEQUAL) return Operator("not", {Operator("=", {left, right})});
  if (type == COMPARE_NOT_DISTINCT_FROM) return Operator("same", {left, right});
  if (type == COMPARE_DISTINCT_FROM) return Operator("not", {Operator("same", {left, right})});
  if (type == COMPARE_GREATERTHAN || type == COMPARE_GREATERTHANOREQUALTO) std::swap(left, right);
  return Operator(type == COMPARE_LESSTHAN || type == COMPARE_GREATERTHAN ? "<" : "<=",
                  {left, right});
}

MaybeSyntax LiftTest(db::BoundFunctionExpression& test, const Leaf& leaf) {
  using enum ExpressionType;
  const ExpressionType type = test.GetExpressionType();
  // DuckDB's own < goes by bytes.
  const bool orders = !IsOneOf(
      type, {COMPARE_EQUAL, COMPARE_NOTEQUAL, COMPARE_DISTINCT_FROM, COMPARE_NOT_DISTINCT_FROM});
  if (orders && IsUntyped(test.GetChildren()[0]->GetReturnType())) return {};
  const auto operands = LiftAll(test.GetChildrenMutable(), leaf);
  if (!operands) return {};
  if (type != COMPARE_BETWEEN) return Comparison(type, (*operands)[0], (*operands)[1]);
  using Between = db::BoundBetweenExpression;
  return Operator(
      "and",
      {Comparison(Between::LowerComparisonType(test), (*operands)[0], (*operands)[1]).value(),
       Comparison(Between::UpperComparisonType(test), (*operands)[0], (*operands)[2]).value()});
}

MaybeSyntax LiftNode(db::Expression& expression, const Leaf& leaf) {
  using enum ExpressionType;
  const ExpressionType type = expression.GetExpressionType();
  if (const auto* constant = As<db::BoundConstantExpression>(expression)) {
    return LiftConstant(constant->GetValue());
  }
  if (auto* function = As<db::BoundFunctionExpression>(expression)) {
    if (db::BoundCastExpression::IsCast(expression)) return LiftCast(*function, leaf);
    if (db::BoundComparisonExpression::IsComparison(expression) || type == COMPARE_BETWEEN) {
      return LiftTest(*function, leaf);
    }
    const Call* call = CallOf(expression);
    const auto arguments =
        call != nullptr ? LiftAll(function->GetChildrenMutable(), leaf) : std::nullopt;
    return arguments ? Substituted(call->syntax, *arguments) : MaybeSyntax();
  }
  if (auto* conjunction = As<db::BoundConjunctionExpression>(expression)) {
    auto operands = LiftAll(conjunction->GetChildrenMutable(), leaf);
    return operands ? Operator(type == CONJUNCTION_AND ? "and" : "or", std::move(*operands))
                    : MaybeSyntax();
  }
  if (!IsOneOf(type, {OPERATOR_NOT, OPERATOR_IS_NULL, OPERATOR_IS_NOT_NULL})) return {};
  const auto operand =
      LiftAll(expression.Cast<db::BoundOperatorExpression>().GetChildrenMutable(), leaf);
  if (!operand) return {};
  const Syntax test = Operator(type == OPERATOR_NOT ? "not" : "is null", *operand);
  return type == OPERATOR_IS_NOT_NULL ? Operator("not", {test}) : test;
}

// It is worked out before any expression that uses it, whether or not that needs it.
bool IsGiven(const db::Expression& leaf) {
  return IsOneOf(leaf.GetExpressionClass(),
                 {ExpressionClass::BOUND_COLUMN_REF, ExpressionClass::BOUND_SUBQUERY,
                  ExpressionClass::BOUND_REF, ExpressionClass::BOUND_LAMBDA_REF});
}

bool IsAllHarrows(Bound& expression) {
  const auto given = [](Bound& leaf) { return IsGiven(*leaf) ? Syntax() : MaybeSyntax(); };
  return Lift(expression, given).has_value();
}

// Numbers the arguments from 0, in the order in which they are met, and lists what they were.
void Renumber(Syntax& syntax, std::vector<size_t>& used) {
  for (Syntax& argument : syntax.arguments) Renumber(argument, used);
  if (syntax.kind != Syntax::Kind::kArgument) return;
  const size_t position = std::ranges::find(used, sql::PositionOf(syntax)) - used.begin();
  if (position == used.size()) used.push_back(sql::PositionOf(syntax));
  syntax.literal = Decimal{position};
}

}  // namespace

Syntax Substituted(Syntax syntax, std::span<const Syntax> arguments) {
  if (syntax.kind == Syntax::Kind::kArgument) return arguments[sql::PositionOf(syntax)];
  for (Syntax& argument : syntax.arguments) argument = Substituted(std::move(argument), arguments);
  return syntax;
}

std::optional<Syntax> Lift(Bound& expression, const Leaf& leaf) {
  MaybeSyntax syntax = LiftNode(*expression, leaf);
  return syntax && CountNodes(*syntax) <= kMaxNodes ? syntax : leaf(expression);
}

Syntax CastSyntax(Syntax value, Type type) {
  static const std::map<Type, std::string> kNames = {
      {Type::kText, "text"},          {Type::kBoolean, "boolean"}, {Type::kExact, "numeric"},
      {Type::kReal, "double"},        {Type::kDate, "date"},       {Type::kClock, "timestamp"},
      {Type::kInstant, "timestamptz"}};
  return {Syntax::Kind::kCast, kNames.at(type), {std::move(value)}};
}

Bound& Uncast(Bound& expression) {
  if (!db::BoundCastExpression::IsCast(*expression)) return expression;
  return db::BoundCastExpression::ChildMutable(expression->Cast<db::BoundFunctionExpression>());
}

bool HasArgument(const Syntax& syntax) {
  return syntax.kind == Syntax::Kind::kArgument ||
         std::ranges::any_of(syntax.arguments, HasArgument);
}

std::optional<Syntax> Fusion::AddLeaf(Bound& leaf) {
  if (leaf->GetReturnType().id() == TypeId::SQLNULL) return Syntax();
  const std::optional<Shape> shape = ShapeOf(leaf->GetReturnType());
  if (!shape) return {};
  const auto same = [&](const Bound* known) {
    return leaf->GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF && leaf->Equals(**known);
  };
  const size_t position = std::ranges::find_if(leaves_, same) - leaves_.begin();
  if (position == leaves_.size()) {
    leaves_.push_back(&leaf);
    shapes_.push_back(*shape);
  }
  return sql::ArgumentAt(position, NameOfValue(*leaf));
}

std::optional<Syntax> Fusion::Add(Bound& operand) {
  const Leaf leaf = std::bind_front(&Fusion::AddLeaf, this);
  // DuckDB's own AND spares its later operands only if it stays DuckDB's.
  if (CallOf(*operand) == nullptr) {
    return IsAllHarrows(operand) ? Lift(operand, leaf) : leaf(operand);
  }
  std::vector<Syntax> arguments;
  for (Bound& argument : operand->Cast<db::BoundFunctionExpression>().GetChildrenMutable()) {
    arguments.push_back(leaf(argument).value());
  }
  return Substituted(CallOf(*operand)->syntax, arguments);
}

bool Fusion::HasFallibleArgument(const Syntax& syntax) const {
  if (syntax.kind == Syntax::Kind::kArgument) return !IsGiven(**leaves_[sql::PositionOf(syntax)]);
  return std::ranges::any_of(syntax.arguments,
                             [&](const Syntax& it) { return HasFallibleArgument(it); });
}

full::Typing Fusion::TypeOf(const Syntax& syntax) const {
  return query_.host.TypeOf(syntax, shapes_);
}

Bound Fusion::Make(Syntax syntax) {
  std::vector<size_t> used;
  Call call;
  call.typing = TypeOf(syntax);  // Nothing is taken if that throws.
  Renumber(syntax, used);
  db::vector<Bound> arguments;
  for (const size_t position : used) {
    Bound& leaf = *leaves_[position];
    const bool shared = leaf->GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF;
    arguments.push_back(shared ? leaf->Copy() : std::move(leaf));
  }
  const Syntax& alone = sql::IsInternal(syntax, sql::kValueCall) ? syntax.arguments[0] : syntax;
  if (alone.kind == Syntax::Kind::kArgument) return std::move(arguments[0]);
  call.syntax = std::move(syntax);
  return MakeCall(query_, std::move(call), std::move(arguments));
}

}  // namespace harrow::duck
