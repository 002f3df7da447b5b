#include "duckdb/meanings.h"

#include <duckdb/planner/column_binding_map.hpp>
#include <duckdb/planner/expression/expression_barrier.hpp>

#include "duckdb/calls.h"
#include "duckdb/nodes.h"
#include "duckdb/plans.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

class MeaningKeeper {
 public:
  MeaningKeeper(Query& query, db::ClientContext& context) : query_(query), context_(context) {}

  void Visit(db::LogicalOperator& op) {
    using enum db::LogicalOperatorType;
    if (const std::optional<ScanNode> node = ScanNode::Of(op)) scans_.push_back(*node);
    if (db::LogicalComparisonJoin* join = ComparisonJoinOf(op)) {
      for (db::JoinCondition& condition : join->conditions) VisitCondition(condition);
    }
    if (op.type == LOGICAL_FILTER) return VisitFilter(op.Cast<db::LogicalFilter>());
    if (op.type == LOGICAL_ORDER_BY) Order(op.Cast<db::LogicalOrder>().orders);
    if (op.type == LOGICAL_DISTINCT && op.Cast<db::LogicalDistinct>().order_by) {
      Order(op.Cast<db::LogicalDistinct>().order_by->orders);
    }
    if (op.type == LOGICAL_RECURSIVE_CTE && op.children[1]->type == LOGICAL_PROJECTION) {
      for (Bound& value : op.children[1]->expressions) RefuseRounding(value);
    }
    if (IsJoin(op)) return;
    for (Bound& expression : op.expressions) {
      OrderInside(*expression);
      if (query_.host.care() != full::Care::kNone) ProtectByFilter(*expression);
      FuseLogic(expression);
    }
    for (size_t i = 0; i < op.expressions.size() && op.type == LOGICAL_PROJECTION; ++i) {
      names_[{op.GetTableIndex()[0], db::ProjectionIndex(i)}] = NameOfValue(*op.expressions[i]);
    }
  }

 private:
  // Keys that sort the same value share an order.
  void Order(db::vector<db::BoundOrderByNode>& keys) {
    for (db::BoundOrderByNode& key : keys) {
      if (!IsUntyped(key.expression->GetReturnType())) continue;
      if (const auto* column = As<db::BoundColumnRefExpression>(*key.expression);
          column != nullptr && names_.contains(column->Binding())) {
        key.expression->SetAlias(db::Identifier(names_.at(column->Binding())));
      }
      std::string id = NameOfValue(*key.expression);
      ForEachColumn(key.expression, [&](const db::BoundColumnRefExpression& it, Bound&) {
        id += it.Binding().ToString();
      });
      key.expression = MakeSortKey(query_, std::move(key.expression), id);
    }
  }

  void OrderInside(db::Expression& expression) {
    if (auto* window = As<db::BoundWindowExpression>(expression)) {
      Order(window->OrderByMutable());
      Order(window->ArgOrdersMutable());
    }
    auto* aggregate = As<db::BoundAggregateExpression>(expression);
    if (aggregate != nullptr && aggregate->GetOrderBys()) {
      Order(aggregate->GetOrderBysMutable()->orders);
    }
  }

  // DuckDB works out an aggregate's arguments for the rows that its FILTER leaves out too.
  static void ProtectByFilter(db::Expression& expression) {
    const auto protect = [](auto* call, const Bound& filter) {
      for (Bound& argument : call->GetChildrenMutable()) {
        if (!filter || argument->IsFoldable()) continue;
        Bound null =
            db::make_uniq<db::BoundConstantExpression>(db::Value(argument->GetReturnType()));
        argument = db::make_uniq<db::BoundCaseExpression>(filter->Copy(), std::move(argument),
                                                          std::move(null));
      }
    };
    if (auto* window = As<db::BoundWindowExpression>(expression)) protect(window, window->Filter());
    if (auto* total = As<db::BoundAggregateExpression>(expression)) {
      protect(total, total->GetFilter());
    }
  }

  void VisitCondition(db::JoinCondition& condition) {
    using enum ExpressionType;
    if (!condition.IsComparison()) return;
    Bound& left = condition.LeftReference();
    Bound& right = condition.RightReference();
    const db::LogicalType left_type = Uncast(left)->GetReturnType();
    const db::LogicalType right_type = Uncast(right)->GetReturnType();
    // DuckDB would round '1.5' to compare it with a whole number.
    if (IsText(left_type) != IsText(right_type) && ShapeOf(left_type) && ShapeOf(right_type)) {
      for (Bound* side : {&left, &right}) *side = Bound(std::move(Uncast(*side)));
      MakeAlike(query_, context_, left, right);
    }
    const bool orders = !IsOneOf(
        condition.GetComparisonType(),
        {COMPARE_EQUAL, COMPARE_NOTEQUAL, COMPARE_DISTINCT_FROM, COMPARE_NOT_DISTINCT_FROM});
    if (!orders || !IsUntyped(left_type) || !IsUntyped(right_type)) return;
    const std::string id = fmt::format("comparison {}", ++comparisons_);
    for (Bound* side : {&left, &right}) *side = MakeSortKey(query_, std::move(*side), id);
  }

  // The later rows of a recursive query take the types of its first.
  void RefuseRounding(Bound& value) {
    const std::optional<Shape> from = ShapeOf(Uncast(value)->GetReturnType());
    const std::optional<Shape> to = ShapeOf(value->GetReturnType());
    if (!from || !to || to->type != Type::kExact || from->type == Type::kBoolean ||
        (from->type == Type::kExact && from->scale <= to->scale)) {
      return;
    }
    const db::LogicalType type = value->GetReturnType();
    Call call;
    call.syntax = CastSyntax(sql::ArgumentAt(0, NameOfValue(*Uncast(value))), Type::kExact);
    call.typing.shape = *to;
    Bound exact = MakeCall(query_, std::move(call), ListOf(std::move(Uncast(value))));
    value = db::BoundCastExpression::AddCastToType(context_, std::move(exact), type);
  }

  // Outside a filter, DuckDB's AND and OR work out all their operands. Harrow's protect.
  void FuseLogic(Bound& expression) {
    if (expression->GetExpressionClass() == ExpressionClass::BOUND_CONJUNCTION &&
        Fuse(expression)) {
      return;
    }
    db::ExpressionIterator::EnumerateChildren(*expression, [&](Bound& it) { FuseLogic(it); });
  }

  bool Fuse(Bound& expression) {
    if (CallOf(*expression) != nullptr) return true;
    Fusion fusion(query_);
    const std::optional<Syntax> syntax = fusion.Add(expression);
    if (!syntax || syntax->kind == Syntax::Kind::kArgument) return false;
    Bound fused = fusion.Make(*syntax);
    expression = std::move(fused);
    return true;
  }

  const ScanNode* OnlyScanOf(Bound& expression) const {
    const auto found =
        std::ranges::find_if(scans_, [&](const ScanNode& it) { return IsOnlyOf(it, expression); });
    return found == scans_.end() ? nullptr : &*found;
  }

  // DuckDB reorders conditions. Those on one table are given their places, for the scan to restore.
  void VisitFilter(db::LogicalFilter& filter) {
    filter.SplitPredicates();
    std::ranges::stable_sort(filter.expressions, {},
                             [](const Bound& it) { return it->GetQueryLocation().offset; });
    db::vector<Bound> late;
    for (Bound& condition : filter.expressions) {
      if (OnlyScanOf(condition) != nullptr) Fuse(condition);
      if (Call* call = CallOf(*condition)) call->rank = ++ranks_;
      if (query_.host.care() == full::Care::kLateTests && MayFail(condition)) {
        late.push_back(std::move(condition));
      }
    }
    if (late.empty()) return;
    std::erase(filter.expressions, nullptr);
    Bound all = db::make_uniq<db::BoundConstantExpression>(db::Value::BOOLEAN(true));
    for (; !late.empty(); late.pop_back()) {
      FuseLogic(late.back());
      all = db::make_uniq<db::BoundCaseExpression>(
          std::move(late.back()), std::move(all),
          db::make_uniq<db::BoundConstantExpression>(db::Value::BOOLEAN(false)));
    }
    filter.expressions.push_back(db::ExpressionBarrier::Wrap(std::move(all)));
  }

  // A comparison of DuckDB's own may be a join, which must stay one.
  bool MayFail(Bound& condition) const {
    if (const ScanNode* node = OnlyScanOf(condition)) {
      const std::optional<Syntax> syntax = Lift(condition, node->leaf());
      return !syntax || query_.host.CanMeetBadCell(node->scan().mention, *syntax);
    }
    return !db::BoundComparisonExpression::IsComparison(*condition) && condition->CanThrow();
  }

  Query& query_;
  db::ClientContext& context_;
  std::vector<ScanNode> scans_;
  db::column_binding_map_t<std::string> names_;  // Of the columns of projections.
  size_t ranks_ = 0;
  size_t comparisons_ = 0;
};

}  // namespace

void KeepMeanings(Query& query, db::ClientContext& context, Plan& plan) {
  MeaningKeeper keeper(query, context);
  ForEachOperator(plan, [&](Plan& op) { keeper.Visit(*op); });
}

}  // namespace harrow::duck
