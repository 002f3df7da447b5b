#include "duckdb/key_filters.h"

#include "duckdb/calls.h"
#include "duckdb/explain.h"
#include "duckdb/plans.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

bool HasEquality(const db::LogicalComparisonJoin& join) {
  return std::ranges::any_of(join.conditions, [](const db::JoinCondition& it) {
    return it.IsComparison() &&
           IsOneOf(it.GetComparisonType(),
                   {ExpressionType::COMPARE_EQUAL, ExpressionType::COMPARE_NOT_DISTINCT_FROM});
  });
}

struct Target {
  ScanNode node;
  Syntax value;
};

// The scan that gives a key, if its rows flow straight up to the operator. Only then is it sure to
// start after the join's other side has ended.
std::optional<Target> FindTarget(db::LogicalOperator& op, Bound& key) {
  using enum db::LogicalOperatorType;
  const auto* column = As<db::BoundColumnRefExpression>(*Uncast(key));
  if (column == nullptr || !Lift(key, [](Bound& it) {
        return As<db::BoundColumnRefExpression>(*it) != nullptr ? std::optional(Syntax())
                                                                : std::nullopt;
      })) {
    return {};
  }
  if (const std::optional<ScanNode> node = ScanNode::Of(op)) {
    const full::Output* output = node->OutputOf(*column);
    const full::Scan& scan = node->scan();
    if (output == nullptr || scan.limited()) return {};
    const auto same = [&](const Syntax& it) { return SameSyntax(it, output->value); };
    return !scan.grouped || std::ranges::any_of(scan.group_by, same)
               ? std::optional(Target{*node, output->value})
               : std::nullopt;
  }
  if (op.type == LOGICAL_PROJECTION) {
    if (column->Binding().table_index != op.GetTableIndex()[0]) return {};
    return FindTarget(*op.children[0], op.expressions[column->Binding().column_index.GetIndex()]);
  }
  const bool streams =
      (op.type == LOGICAL_FILTER && !op.expressions[0]->IsVolatile()) ||
      (op.type == LOGICAL_COMPARISON_JOIN && HasEquality(op.Cast<db::LogicalComparisonJoin>()));
  return streams ? FindTarget(*op.children[0], key) : std::nullopt;
}

class KeyPusher {
 public:
  KeyPusher(Query& query, db::ClientContext& context) : query_(query), context_(context) {}

  void Visit(db::LogicalOperator& op) {
    using enum db::JoinType;
    // The later part of a recursive query runs many times, with other keys each time.
    for (const Plan& child :
         std::span(op.children)
             .first(op.type == OperatorType::LOGICAL_RECURSIVE_CTE ? 1 : op.children.size())) {
      Visit(*child);
    }
    if (op.type != OperatorType::LOGICAL_COMPARISON_JOIN) return;
    auto& join = op.Cast<db::LogicalComparisonJoin>();
    if (!IsOneOf(join.join_type, {INNER, SEMI, RIGHT, RIGHT_SEMI, RIGHT_ANTI})) return;
    for (db::JoinCondition& condition : join.conditions) {
      if (condition.IsComparison()) Push(join, condition);
    }
  }

 private:
  void Push(db::LogicalComparisonJoin& join, db::JoinCondition& condition) {
    constexpr uint64_t kAlwaysFew = 50'000;
    constexpr uint64_t kLeastRowsPerKey = 6;
    const bool nulls_match =
        condition.GetComparisonType() == ExpressionType::COMPARE_NOT_DISTINCT_FROM;
    Bound& key = condition.RightReference();
    const std::optional<Shape> shape = ShapeOf(key->GetReturnType());
    if ((!nulls_match && condition.GetComparisonType() != ExpressionType::COMPARE_EQUAL) ||
        key->IsVolatile() || !shape || shape->type == Type::kReal) {
      return;
    }
    const std::optional<Target> target = FindTarget(*join.children[0], condition.LeftReference());
    if (!target) return;
    const size_t mention = target->node.scan().mention;
    Plan& source = join.children[1];
    const uint64_t keys = source->EstimateCardinality(context_);
    if (keys > std::max(kAlwaysFew, query_.host.EstimateTable(mention) / kLeastRowsPerKey)) return;

    Call call;
    call.job = Call::Job::kCollectKeys;
    call.syntax = sql::ArgumentAt(0);
    call.typing.shape = {Type::kBoolean};
    call.keys = query_.host.MakeKeySet(mention, nulls_match);
    target->node.scan().key_filters.push_back(
        {target->value, call.keys, SourcesText(query_, *source)});
    Plan collecting =
        db::make_uniq<db::LogicalFilter>(MakeCall(query_, std::move(call), ListOf(key->Copy())));
    collecting->SetEstimatedCardinality(keys);
    collecting->children.push_back(std::move(source));
    source = std::move(collecting);
  }

  Query& query_;
  db::ClientContext& context_;
};

}  // namespace

void PushJoinKeys(Query& query, db::ClientContext& context, Plan& plan) {
  KeyPusher(query, context).Visit(*plan);
}

}  // namespace harrow::duck
