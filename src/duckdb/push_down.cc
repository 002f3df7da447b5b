#include "duckdb/push_down.h"

#include "duckdb/aggregates.h"
#include "duckdb/calls.h"
#include "duckdb/plans.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

// Folds one operator into the scan that is its child.
class Absorption {
 public:
  Absorption(Query& query, const ScanNode& node) : query_(query), node_(node), scan_(node.scan()) {
    scan_.outputs.clear();
  }

  // Returns whether the scan now does all that the operator did.
  bool Take(db::LogicalOperator& op) {
    using enum db::LogicalOperatorType;
    if (op.type == LOGICAL_FILTER) {
      PushConditions(node_, op.expressions);
      return op.expressions.empty();
    }
    if (op.type == LOGICAL_PROJECTION) return AddOutputs(op.expressions) && CommitOutputs();
    if (op.type == LOGICAL_AGGREGATE_AND_GROUP_BY) {
      return Group(op.Cast<db::LogicalAggregate>()) && CommitOutputs();
    }
    if (op.type == LOGICAL_DISTINCT) {
      return Distinct(op.Cast<db::LogicalDistinct>()) && CommitRows();
    }
    if (op.type == LOGICAL_ORDER_BY) {
      return Sort(op.Cast<db::LogicalOrder>().orders) && CommitRows();
    }
    if (op.type == LOGICAL_LIMIT) return Limit(op.Cast<db::LogicalLimit>()) && CommitRows();
    if (op.type != LOGICAL_TOP_N) return false;
    auto& top = op.Cast<db::LogicalTopN>();
    const bool sorted = Sort(top.orders);
    scan_.limit = top.limit;
    scan_.offset = top.offset;
    return sorted && CommitRows();
  }

 private:
  bool AddOutputs(db::vector<Bound>& expressions) {
    for (Bound& expression : expressions) {
      std::optional<full::Output> output = node_.LiftOutput(expression);
      if (!output) return false;
      scan_.outputs.push_back(std::move(*output));
      types_.push_back(expression->GetReturnType());
    }
    return true;
  }

  bool Group(db::LogicalAggregate& grouping) {
    const bool plain = grouping.grouping_sets.size() <= 1 && grouping.grouping_functions.empty() &&
                       (grouping.grouping_sets.empty() ||
                        grouping.grouping_sets[0].size() == grouping.groups.size());
    if (!plain || !node_.GivesRows() || !AddOutputs(grouping.groups)) return false;
    scan_.grouped = true;
    scan_.order_by.clear();
    for (const full::Output& key : scan_.outputs) scan_.group_by.push_back(key.value);
    for (Bound& expression : grouping.expressions) {
      std::optional<full::Output> output =
          LiftTotal(node_, expression->Cast<db::BoundAggregateExpression>());
      if (!output) return false;
      scan_.outputs.push_back(std::move(*output));
      types_.push_back(expression->GetReturnType());
    }
    return true;
  }

  bool Distinct(db::LogicalDistinct& distinct) {
    if (distinct.distinct_type != db::DistinctType::DISTINCT || !node_.GivesRows()) return false;
    scan_.grouped = true;
    scan_.order_by.clear();
    for (Bound& target : distinct.distinct_targets) {
      std::optional<Syntax> key = Lift(target, node_.leaf());
      if (!key) return false;
      scan_.group_by.push_back(std::move(*key));
    }
    return !scan_.group_by.empty();
  }

  bool Sort(db::vector<db::BoundOrderByNode>& keys) {
    if (scan_.limited()) return false;
    scan_.order_by.clear();
    for (db::BoundOrderByNode& key : keys) {
      const bool untyped = CallOf(*key.expression, Call::Job::kSortKey) != nullptr;
      std::optional<Syntax> value =
          Lift(untyped ? key.expression->Cast<db::BoundFunctionExpression>().GetChildrenMutable()[0]
                       : key.expression,
               node_.leaf());
      if (!value) return false;
      scan_.order_by.emplace_back(std::move(*value),
                                  SortOrder{key.type == db::OrderType::DESCENDING,
                                            key.null_order == db::OrderByNullType::NULLS_FIRST});
    }
    return true;
  }

  bool Limit(const db::LogicalLimit& limit) {
    const auto take = [](const db::BoundLimitNode& given, uint64_t& count) {
      if (given.Type() == db::LimitNodeType::CONSTANT_VALUE) count = given.GetConstantValue();
      return IsOneOf(given.Type(), {db::LimitNodeType::UNSET, db::LimitNodeType::CONSTANT_VALUE});
    };
    return !scan_.limited() && take(limit.limit_val, scan_.limit) &&
           take(limit.offset_val, scan_.offset);
  }

  bool CommitOutputs() {
    if (!query_.host.CanRun(scan_)) return false;
    node_.Replace(std::move(scan_), std::move(types_));
    return true;
  }

  // For an operator that leaves the columns as they are.
  bool CommitRows() {
    scan_.outputs = node_.Pruned().outputs;
    if (!query_.host.CanRun(scan_)) return false;
    scan_.outputs = node_.scan().outputs;
    node_.scan() = std::move(scan_);
    return true;
  }

  Query& query_;
  const ScanNode& node_;
  full::Scan scan_;
  db::vector<db::LogicalType> types_;  // Of its outputs.
};

// A grouping sees the columns of the tables below it only if no projection hides them.
void InlineProjection(db::LogicalOperator& grouping) {
  db::LogicalOperator& projection = *grouping.children[0];
  if (projection.type != OperatorType::LOGICAL_PROJECTION || ScansBelow(projection).empty() ||
      std::ranges::any_of(projection.expressions,
                          [](const Bound& it) { return it->IsVolatile(); })) {
    return;
  }
  ForEachExpression(grouping, [&](Bound& expression) {
    ForEachColumn(expression, [&](const db::BoundColumnRefExpression& column, Bound& place) {
      place = projection.expressions[column.Binding().column_index.GetIndex()]->Copy();
    });
  });
  grouping.children[0] = Plan(std::move(projection.children[0]));
}

class ExpressionPlacer {
 public:
  ExpressionPlacer(Query& query, const ScanBelow& below)
      : query_(query), host_(query.host), below_(below), node_(below.node) {}

  void Place(Bound& expression) {
    if (IsOnlyOf(node_, expression)) {
      const std::optional<full::Output> output = node_.LiftOutput(expression);
      if (output && (host_.care() == full::Care::kNone ? OnServers(*output, expression)
                                                       : WhereUsed(*output, expression))) {
        return;
      }
    }
    db::ExpressionIterator::EnumerateChildren(*expression, [&](Bound& it) { Place(it); });
  }

 private:
  bool OnServers(const full::Output& output, Bound& expression) const {
    if (node_.OutputOf(*expression) != nullptr) return true;
    // A cast costs DuckDB less than a wider column costs the network.
    if (db::BoundCastExpression::IsCast(*expression)) return false;
    if (below_.nullable && !host_.IsNullForNoRow(node_.scan().mention, output.value)) return false;
    full::Scan wider = node_.Pruned();
    wider.outputs.push_back(output);
    if (!host_.CanRun(wider)) return false;
    expression = node_.AddColumn(output, expression->GetReturnType());
    return true;
  }

  bool WhereUsed(const full::Output& output, Bound& expression) const {
    const size_t mention = node_.scan().mention;
    if (node_.OutputOf(*expression) != nullptr && host_.IsAsStored(mention, output.value)) {
      return true;
    }
    if (TypeFor(output.typing.shape) != expression->GetReturnType()) return false;
    db::vector<Bound> cells;
    for (const full::Output& input : host_.RawInputs(mention, output.value)) {
      cells.push_back(node_.AddColumn(input, TypeFor(input.typing.shape)));
    }
    Call call;
    call.job = Call::Job::kRawExpression;
    call.syntax = output.value;
    call.typing = output.typing;
    call.mention = mention;
    expression = MakeCall(query_, std::move(call), std::move(cells));
    return true;
  }

  Query& query_;
  full::Host& host_;
  const ScanBelow& below_;
  const ScanNode& node_;
};

}  // namespace

void AbsorbOperators(Query& query, Plan& plan) {
  ForEachOperator(plan, [&](Plan& op) {
    if (op->type == OperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY) InlineProjection(*op);
    const std::optional<ScanNode> node =
        op->children.size() == 1 ? ScanNode::Of(*op->children[0]) : std::nullopt;
    if (!node) return;
    const db::vector<db::ColumnBinding> columns = op->GetColumnBindings();
    if (!Absorption(query, *node).Take(*op)) return;
    op->children[0]->SetEstimatedCardinality(op->estimated_cardinality);
    op = Plan(std::move(op->children[0]));
    if (op->GetColumnBindings() != columns) Rebind(plan, columns, op->GetColumnBindings(), *op);
  });
}

void PlaceExpressions(Query& query, Plan& plan) {
  ForEachOperator(plan, [&](Plan& op) {
    if (!IsOneOf(op->type, {OperatorType::LOGICAL_PROJECTION,
                            OperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY})) {
      return;
    }
    for (const ScanBelow& below : ScansBelow(*op)) {
      if (!below.node.GivesRows()) continue;
      ExpressionPlacer placer(query, below);
      for (const ScanBelow::Step& step : below.path) {
        ForEachExpression(*step.op, [&](Bound& it) { placer.Place(it); });
      }
    }
  });
}

}  // namespace harrow::duck
