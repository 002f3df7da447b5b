// Getting about in DuckDB's plans.
#pragma once

#include <duckdb/planner/logical_operator_visitor.hpp>

#include "duckdb/scan_function.h"

namespace harrow::duck {

// Children first. `visit` may replace the operator that it is given.
template <class Visit>
void ForEachOperator(Plan& plan, Visit&& visit) {
  for (Plan& child : plan->children) ForEachOperator(child, visit);
  visit(plan);
}

// The columns by which a correlated subquery is joined back are left out: they must stay columns.
void ForEachExpression(db::LogicalOperator& op, const std::function<void(Bound&)>& visit);

void ForEachColumn(Bound& expression,
                   const std::function<void(db::BoundColumnRefExpression&, Bound&)>& visit);

bool IsJoin(const db::LogicalOperator& op);

// Null unless it joins on comparisons.
db::LogicalComparisonJoin* ComparisonJoinOf(db::LogicalOperator& op);

// Has the plan take the columns `to` for the columns `from`. It does not look below `stop`.
void Rebind(Plan& plan, const db::vector<db::ColumnBinding>& from,
            const db::vector<db::ColumnBinding>& to, db::LogicalOperator& stop);

// A scan whose own columns an operator sees, through filters, joins and the like.
struct ScanBelow {
  struct Step {
    db::LogicalOperator* op;
    size_t child;
  };

  ScanNode node;
  std::vector<Step> path;  // From that operator down.
  bool nullable = false;   // An outer join may give NULLs in the place of one of its rows.
};

std::vector<ScanBelow> ScansBelow(db::LogicalOperator& op);

// Whether it has columns of that scan, and of nothing else.
bool IsOnlyOf(const ScanNode& node, Bound& expression);

}  // namespace harrow::duck
