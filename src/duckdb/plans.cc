#include "duckdb/plans.h"

#include <duckdb/optimizer/column_binding_replacer.hpp>

namespace harrow::duck {
namespace {

bool MayGiveNulls(const db::LogicalOperator& op, size_t child) {
  using enum db::JoinType;
  if (op.type == OperatorType::LOGICAL_POSITIONAL_JOIN) return true;
  if (!IsJoin(op) || op.type == OperatorType::LOGICAL_CROSS_PRODUCT) return false;
  const db::JoinType type = op.Cast<db::LogicalJoin>().join_type;
  return type == OUTER || (child == 0 ? type == RIGHT : type == LEFT || type == SINGLE);
}

bool PassesColumnsOn(const db::LogicalOperator& op) {
  using enum db::LogicalOperatorType;
  return IsJoin(op) ||
         IsOneOf(op.type, {LOGICAL_FILTER, LOGICAL_WINDOW, LOGICAL_ORDER_BY, LOGICAL_TOP_N,
                           LOGICAL_LIMIT, LOGICAL_UNNEST, LOGICAL_SAMPLE});
}

void FindScans(db::LogicalOperator& op, std::vector<ScanBelow::Step>& path, bool nullable,
               std::vector<ScanBelow>& found) {
  for (size_t i = 0; i < op.children.size(); ++i) {
    db::LogicalOperator& child = *op.children[i];
    const bool nulls = nullable || MayGiveNulls(op, i);
    path.push_back({&op, i});
    if (const std::optional<ScanNode> node = ScanNode::Of(child)) {
      found.push_back({*node, path, nulls});
    }
    if (PassesColumnsOn(child)) FindScans(child, path, nulls, found);
    path.pop_back();
  }
}

}  // namespace

void ForEachExpression(db::LogicalOperator& op, const std::function<void(Bound&)>& visit) {
  db::LogicalComparisonJoin* join = ComparisonJoinOf(op);
  db::LogicalOperatorVisitor::EnumerateExpressions(op, [&](Bound* expression) {
    const auto is_it = [&](const Bound& it) { return &it == expression; };
    if (join == nullptr || std::ranges::none_of(join->duplicate_eliminated_columns, is_it)) {
      visit(*expression);
    }
  });
}

void ForEachColumn(Bound& expression,
                   const std::function<void(db::BoundColumnRefExpression&, Bound&)>& visit) {
  db::ExpressionIterator::VisitExpressionMutable<db::BoundColumnRefExpression>(expression, visit);
}

bool IsJoin(const db::LogicalOperator& op) {
  using enum db::LogicalOperatorType;
  return IsOneOf(op.type,
                 {LOGICAL_COMPARISON_JOIN, LOGICAL_DELIM_JOIN, LOGICAL_ANY_JOIN, LOGICAL_ASOF_JOIN,
                  LOGICAL_CROSS_PRODUCT, LOGICAL_POSITIONAL_JOIN, LOGICAL_DEPENDENT_JOIN});
}

db::LogicalComparisonJoin* ComparisonJoinOf(db::LogicalOperator& op) {
  using enum db::LogicalOperatorType;
  const bool compares =
      IsOneOf(op.type, {LOGICAL_COMPARISON_JOIN, LOGICAL_DELIM_JOIN, LOGICAL_ASOF_JOIN});
  return compares ? &op.Cast<db::LogicalComparisonJoin>() : nullptr;
}

void Rebind(Plan& plan, const db::vector<db::ColumnBinding>& from,
            const db::vector<db::ColumnBinding>& to, db::LogicalOperator& stop) {
  db::ColumnBindingReplacer replacer;
  replacer.AddReplacements(from, to);
  replacer.stop_operator = &stop;
  replacer.VisitOperator(*plan);
}

std::vector<ScanBelow> ScansBelow(db::LogicalOperator& op) {
  std::vector<ScanBelow> found;
  std::vector<ScanBelow::Step> path;
  FindScans(op, path, false, found);
  return found;
}

bool IsOnlyOf(const ScanNode& node, Bound& expression) {
  size_t all = 0;
  size_t its_own = 0;
  ForEachColumn(expression, [&](const db::BoundColumnRefExpression& column, Bound&) {
    ++all;
    its_own += node.OutputOf(column) != nullptr ? 1 : 0;
  });
  return all > 0 && its_own == all;
}

}  // namespace harrow::duck
