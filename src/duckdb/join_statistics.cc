#include "duckdb/join_statistics.h"

#include <duckdb/planner/column_binding_map.hpp>

#include "duckdb/calls.h"
#include "duckdb/plans.h"

namespace harrow::duck {
namespace {

// Sets of columns that are joined to each other, or are copies of each other.
class JoinedColumns {
 public:
  void Visit(db::LogicalOperator& op) {
    if (db::LogicalComparisonJoin* join = ComparisonJoinOf(op)) {
      for (db::JoinCondition& it : join->conditions) {
        if (it.IsComparison()) {
          Compare(it.GetComparisonType(), it.LeftReference(), it.RightReference());
        }
      }
    }
    for (size_t i = 0; i < op.expressions.size(); ++i) {
      Bound& expression = op.expressions[i];
      if (op.type == OperatorType::LOGICAL_PROJECTION) {
        if (const auto column = ColumnOf(expression)) {
          Unite(*column, {op.GetTableIndex()[0], db::ProjectionIndex(i)});
        }
      } else if (db::BoundComparisonExpression::IsComparison(*expression)) {
        auto& sides = expression->Cast<db::BoundFunctionExpression>().GetChildrenMutable();
        Compare(expression->GetExpressionType(), sides[0], sides[1]);
      }
    }
  }

  // Nothing unless the column is in a join.
  std::optional<db::ColumnBinding> SetOf(db::ColumnBinding column) const {
    const db::ColumnBinding root = Root(column);
    const bool joined = std::ranges::any_of(
        compared_, [&](const db::ColumnBinding& it) { return Root(it) == root; });
    return joined ? std::optional(root) : std::nullopt;
  }

 private:
  // It looks through a cast or a function of one column.
  static std::optional<db::ColumnBinding> ColumnOf(Bound& expression) {
    if (const auto* column = As<db::BoundColumnRefExpression>(*expression)) {
      return column->Binding();
    }
    auto* function = As<db::BoundFunctionExpression>(*expression);
    if (function == nullptr || function->GetChildren().size() != 1) return {};
    return ColumnOf(function->GetChildrenMutable()[0]);
  }

  void Compare(ExpressionType type, Bound& left, Bound& right) {
    const auto [a, b] = std::pair(ColumnOf(left), ColumnOf(right));
    if (!a || !b ||
        !IsOneOf(type,
                 {ExpressionType::COMPARE_EQUAL, ExpressionType::COMPARE_NOT_DISTINCT_FROM})) {
      return;
    }
    Unite(*a, *b);
    compared_.push_back(*a);
  }

  db::ColumnBinding Root(db::ColumnBinding column) const {
    while (parents_.contains(column)) column = parents_.at(column);
    return column;
  }

  void Unite(db::ColumnBinding a, db::ColumnBinding b) {
    if (Root(a) != Root(b)) parents_.emplace(Root(b), Root(a));
  }

  db::column_binding_map_t<db::ColumnBinding> parents_;
  std::vector<db::ColumnBinding> compared_;
};

}  // namespace

void GuessDistinctKeys(Query& query, db::ClientContext& context, Plan& plan) {
  JoinedColumns joined;
  std::vector<db::LogicalOperator*> sources;
  ForEachOperator(plan, [&](Plan& op) {
    joined.Visit(*op);
    if (op->type == OperatorType::LOGICAL_GET) sources.push_back(op.get());
  });
  db::column_binding_map_t<uint64_t> fewest;
  for (db::LogicalOperator* source : sources) {
    const std::optional<ScanNode> node = ScanNode::Of(*source);
    for (const db::ColumnBinding column : source->GetColumnBindings()) {
      const std::optional<db::ColumnBinding> set = joined.SetOf(column);
      if (!set) continue;
      const uint64_t rows = node ? query.host.EstimateTable(node->scan().mention)
                                 : source->EstimateCardinality(context);
      uint64_t& least = fewest.try_emplace(*set, rows).first->second;
      least = std::max<uint64_t>(1, std::min(least, rows));
    }
  }
  for (db::LogicalOperator* source : sources) {
    const std::optional<ScanNode> node = ScanNode::Of(*source);
    for (const db::ColumnBinding column : source->GetColumnBindings()) {
      const std::optional<db::ColumnBinding> set = joined.SetOf(column);
      if (node && set) node->SetDistinctCount(column, fewest.at(*set));
    }
  }
}

}  // namespace harrow::duck
