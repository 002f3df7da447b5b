#include "duckdb/nodes.h"

#include <duckdb/planner/expression_binder.hpp>

#include "duckdb/calls.h"
#include "duckdb/lift.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

// Binds a node as DuckDB would, on operands that are bound already.
class OwnBinder : public db::ExpressionBinder {
 public:
  OwnBinder(db::Binder& binder, db::ClientContext& client, std::span<Bound> operands)
      : ExpressionBinder(binder, client), operands_(operands) {}

  db::BindResult BindExpression(Parsed& expression, db::idx_t depth, bool root) override {
    const auto* place = As<db::PositionalReferenceExpression>(*expression);
    if (place == nullptr) return ExpressionBinder::BindExpression(expression, depth, root);
    Bound& operand = operands_[place->Index() - 1];
    if (!operand) return db::BindResult("that function cannot take a subquery");
    // A macro may use it twice.
    return db::BindResult(operand->HasSubquery() ? std::move(operand) : operand->Copy());
  }

 private:
  std::span<Bound> operands_;
};

// `value`, as it would be beside one of that type.
Syntax Converted(const Syntax& value, Type type) {
  return sql::Internal(sql::kAlikeCall, {value, CastSyntax({}, type)});
}

bool HasTwoReadings(const Syntax& syntax) {
  return syntax.spelling == Syntax::Spelling::kTwoReadings ||
         std::ranges::any_of(syntax.arguments, HasTwoReadings);
}

// Both of DuckDB's types must stand for the same one of Harrow's.
void CastAlike(db::ClientContext& context, Bound& left, Bound& right) {
  const db::LogicalType type = db::BoundComparisonExpression::BindComparison(
      context, left->GetReturnType(), right->GetReturnType(), ExpressionType::COMPARE_EQUAL);
  left = db::BoundCastExpression::AddCastToType(context, std::move(left), type);
  right = db::BoundCastExpression::AddCastToType(context, std::move(right), type);
}

class NodeBinder {
 public:
  NodeBinder(db::ClientContext& context, db::vector<Bound>& arguments)
      : context_(context),
        query_(Query::Of(context)),
        node_(NodeNumbered(*arguments[0])),
        location_(arguments[0]->GetQueryLocation()),
        operands_(std::span(arguments).subspan(1)) {}

  Bound Bind() {
    std::vector<Syntax> operands;
    for (Bound& operand : operands_) {
      std::optional<Syntax> syntax = fusion_.Add(operand);
      if (!syntax || IsFinerThanHarrows(*operand)) return BindAsDuckDb();
      operands.push_back(std::move(*syntax));
    }
    if (IsPlainTest()) return BindAsDuckDb();
    Syntax syntax = Substituted(node_.syntax, operands);
    syntax.span = query_.SpanOf(location_);
    try {
      if (Bound comparison = BindJoinCondition(syntax)) return comparison;
      if (Bound choice = BindLazily(syntax)) return choice;
      return fusion_.Make(std::move(syntax));
    } catch (const Error& error) {
      if (!sql::IsLacking(error)) throw;
      if (Bound own = TryAsDuckDb()) return own;
      throw;
    }
  }

 private:
  const Node& NodeNumbered(const db::Expression& number) const {
    const auto* constant = As<db::BoundConstantExpression>(number);
    const auto position =
        constant != nullptr ? constant->GetValue().GetValue<uint64_t>() : UINT64_MAX;
    if (position >= query_.nodes.size()) {
      Fail(Code::kInvalid, "the function {}() is not supported", kNodeFunction);
    }
    return query_.nodes[position];
  }

  bool IsFinerThanHarrows(const db::Expression& operand) const {
    return node_.syntax.kind == Syntax::Kind::kCast &&
           operand.GetReturnType().id() == TypeId::TIMESTAMP_NS;
  }

  // NOT and IS NULL mean the same to both, and DuckDB plans better where it knows them.
  bool IsPlainTest() const {
    if (operands_.size() != 1 || CallOf(*operands_[0]) != nullptr) return false;
    const ExpressionType type = node_.original->GetExpressionType();
    return IsOneOf(type,
                   {ExpressionType::OPERATOR_IS_NULL, ExpressionType::OPERATOR_IS_NOT_NULL}) ||
           (type == ExpressionType::OPERATOR_NOT &&
            operands_[0]->GetReturnType().id() == TypeId::BOOLEAN);
  }

  Bound BindAsDuckDb() {
    const db::shared_ptr<db::Binder> binder = db::Binder::CreateBinder(context_);
    binder->SetCanContainNulls(true);
    Parsed original = node_.original->Copy();
    original->SetQueryLocation(location_);
    return OwnBinder(*binder, context_, operands_).Bind(original);
  }

  Bound TryAsDuckDb() {
    try {
      return BindAsDuckDb();
    } catch (const db::Exception&) {
      return nullptr;
    }
  }

  Bound MakeAs(const Syntax& value, Type type) {
    const bool same = HasArgument(value) && fusion_.TypeOf(value).shape.type == type;
    return fusion_.Make(same ? value : Converted(value, type));
  }

  // DuckDB joins only on its own comparisons. Null unless this could be one.
  Bound BindJoinCondition(const Syntax& syntax) {
    const auto* comparison = As<db::ComparisonExpression>(*node_.original);
    if (comparison == nullptr || operands_.size() != 2 || HasTwoReadings(syntax)) return nullptr;
    const Syntax& test = syntax.name == "not" ? syntax.arguments[0] : syntax;
    if (!std::ranges::all_of(test.arguments, HasArgument)) return nullptr;
    const auto untyped = [&](const Syntax& side) { return fusion_.TypeOf(side).shape.untyped(); };
    if (test.name.starts_with('<') && std::ranges::all_of(test.arguments, untyped)) return nullptr;
    fusion_.TypeOf(syntax);  // Throws if the types do not go together.
    MakeAlike(query_, context_, operands_[0], operands_[1]);
    return db::BoundComparisonExpression::Create(comparison->GetExpressionType(),
                                                 std::move(operands_[0]), std::move(operands_[1]));
  }

  // A CASE spares the branches that it does not take. If those call DuckDB, it must be DuckDB's.
  Bound BindLazily(const Syntax& syntax) {
    const bool coalesces = IsOneOf(syntax.name, {"coalesce", "nvl", "ifnull"});
    if ((!coalesces && !IsOneOf(syntax.name, {"case", "if"})) ||
        !fusion_.HasFallibleArgument(syntax)) {
      return nullptr;
    }
    const Shape shape = fusion_.TypeOf(syntax).shape;
    if (IsInterval(shape.type)) return BindAsDuckDb();
    const size_t count = syntax.arguments.size();
    db::vector<Bound> parts;
    db::LogicalType type = TypeFor(shape);
    const auto is_value = [&](size_t i) { return coalesces || i % 2 == 1 || i + 1 == count; };
    for (size_t i = 0; i < count; ++i) {
      const Syntax& part = syntax.arguments[i];
      parts.push_back(is_value(i) ? MakeAs(part, shape.type)
                                  : fusion_.Make(CastSyntax(part, Type::kBoolean)));
      const Shape own = ShapeOf(parts.back()->GetReturnType()).value();
      if (!is_value(i)) continue;
      if (own.binary) {
        type = TypeFor({.binary = true, .origin = shape.origin, .in_key = shape.in_key});
      }
      if (shape.type == Type::kExact) {
        type = db::LogicalType::MaxLogicalType(context_, type, TypeFor(own));
      }
    }
    for (size_t i = 0; i < count; ++i) {
      if (is_value(i)) {
        parts[i] = db::BoundCastExpression::AddCastToType(context_, std::move(parts[i]), type);
      }
    }
    if (coalesces) {
      auto first =
          db::make_uniq<db::BoundOperatorExpression>(ExpressionType::OPERATOR_COALESCE, type);
      first->GetChildrenMutable() = std::move(parts);
      return first;
    }
    auto choice = db::make_uniq<db::BoundCaseExpression>(type);
    for (size_t i = 0; i + 1 < count; i += 2) {
      choice->CaseChecksMutable().push_back({std::move(parts[i]), std::move(parts[i + 1])});
    }
    choice->ElseMutable() = std::move(parts.back());
    return choice;
  }

  db::ClientContext& context_;
  Query& query_;
  const Node& node_;
  db::QueryLocation location_;
  std::span<Bound> operands_;
  Fusion fusion_{query_};
};

}  // namespace

void MakeAlike(Query& query, db::ClientContext& context, Bound& left, Bound& right) {
  const auto type_of = [](const Bound& side) {
    return ShapeOf(side->GetReturnType()).value_or(Shape()).type;
  };
  const Type type = std::max(type_of(left), type_of(right));
  for (Bound* side : {&left, &right}) {
    if (type_of(*side) == type) continue;
    Fusion fusion(query);
    Bound converted = fusion.Make(Converted(fusion.Add(*side).value(), type));
    *side = std::move(converted);
  }
  CastAlike(context, left, right);
}

void RegisterNodes(db::ExtensionLoader& loader) {
  db::FunctionSignature signature({db::LogicalType::INTEGER}, db::LogicalType::BOOLEAN);
  signature.AddArgs("operands", db::LogicalType::ANY);
  db::ScalarFunction function(kNodeFunction, signature, db::ScalarFunction::NopFunction);
  function.SetNullHandling(db::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetCollationHandling(db::FunctionCollationHandling::IGNORE_COLLATIONS);
  function.SetBindExpressionCallback([](db::FunctionBindExpressionInput& input) {
    return Guarded([&] { return NodeBinder(input.context, input.children).Bind(); });
  });
  loader.RegisterFunction(function);
}

}  // namespace harrow::duck
