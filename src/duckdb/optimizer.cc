#include "duckdb/optimizer.h"

#include <duckdb/optimizer/column_lifetime_analyzer.hpp>
#include <duckdb/optimizer/join_filter_pushdown_optimizer.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/optimizer/remove_unused_columns.hpp>
#include <duckdb/planner/planner_extension.hpp>

#include "duckdb/explain.h"
#include "duckdb/join_statistics.h"
#include "duckdb/key_filters.h"
#include "duckdb/meanings.h"
#include "duckdb/partial_totals.h"
#include "duckdb/plans.h"
#include "duckdb/push_down.h"

namespace harrow::duck {
namespace {

db::set<db::OptimizerType> DisabledOptimizers() {
  using enum db::OptimizerType;
  return {// Harrow's scans take the plain forms that these would rewrite.
          AGGREGATE_FUNCTION_REWRITER, AGGREGATE_REUSE, COMMON_SUBEXPRESSIONS, COMMON_SUBPLAN,
          COMPRESSED_MATERIALIZATION, DISTINCT_AGGREGATE_REWRITE, GROUPING_SETS,
          LATE_MATERIALIZATION, PARTIAL_AGGREGATE_PUSHDOWN, PROJECTION_PLACEMENT,
          TOP_N_WINDOW_ELIMINATION, WINDOW_SELF_JOIN,
          // It would put a condition before the one that protects it.
          REORDER_FILTER,
          // These two run later, once the scans have their last columns.
          COLUMN_LIFETIME, JOIN_FILTER_PUSHDOWN};
}

void Prepare(Query& query, db::ClientContext& context, Plan& plan) {
  query.has_joins = false;
  ForEachOperator(plan, [&](Plan& op) {
    query.has_joins = query.has_joins || IsJoin(*op);
    if (const std::optional<ScanNode> node = ScanNode::Of(*op)) node->Prepare();
  });
  KeepMeanings(query, context, plan);
  if (query.has_joins) GuessDistinctKeys(query, context, plan);
}

// A * has to be whole only if the plan reads all that it stands for.
void ForgetUnusedStars(const Query& query, Plan& plan) {
  ForEachOperator(plan, [&](Plan& op) {
    const std::optional<ScanNode> node = ScanNode::Of(*op);
    if (!node || !node->scan().from_star) return;
    const size_t size = query.star_sizes[node->scan().mention];
    const auto in_star = [&](const db::ColumnIndex& it) {
      return it.GetPrimaryIndex() > 0 && it.GetPrimaryIndex() <= size;
    };
    const size_t left_out = query.star_exclusions;
    node->scan().from_star =
        std::ranges::count_if(node->get().GetColumnIds(), in_star) + left_out >= size;
  });
}

void PushDown(Query& query, db::Optimizer& optimizer, Plan& plan) {
  ForgetUnusedStars(query, plan);
  AbsorbOperators(query, plan);
  PlaceExpressions(query, plan);
  if (query.host.care() == full::Care::kNone) PushPartialTotals(query, optimizer, plan);
  db::RemoveUnusedColumns(optimizer).VisitOperator(plan);
  PushJoinKeys(query, optimizer.GetContext(), plan);
  if (query.explains) ExplainPlan(query, *plan);

  size_t scans = 0;
  ForEachOperator(plan, [&](Plan& op) { scans += ScanNode::Of(*op) ? 1 : 0; });
  query.host.ExpectReads(scans);
  if (const std::optional<ScanNode> node = ScanNode::Of(*plan); node && query.may_hand_back) {
    query.handed_back = node->Pruned();
    for (size_t i = 0; i < query.labels.size(); ++i) {
      query.handed_back->outputs.at(i).name = query.labels[i];
    }
  }
  query.stopped = query.only_plans || query.handed_back;
  if (query.stopped) throw db::InterruptException();

  db::ColumnLifetimeAnalyzer(optimizer, *plan, true).VisitOperator(*plan);
  db::JoinFilterPushdownOptimizer(optimizer).VisitOperator(*plan);
}

}  // namespace

void RegisterOptimizer(db::DBConfig& config) {
  config.SetDisabledOptimizers(DisabledOptimizers());
  db::PlannerExtension planner;
  planner.post_bind_function = [](db::PlannerExtensionInput& input, db::BoundStatement& statement) {
    if (!Query::IsOn(input.context)) return;
    Query& query = Query::Of(input.context);
    query.types = statement.types;
    query.labels.clear();
    for (const db::Identifier& name : statement.names) {
      const auto given = query.respelled_names.find(NameOf(name));
      query.labels.push_back(given != query.respelled_names.end() ? given->second : NameOf(name));
    }
  };
  db::PlannerExtension::Register(config, planner);

  db::OptimizerExtension optimizer;
  optimizer.pre_optimize_function = [](db::OptimizerExtensionInput& input, Plan& plan) {
    if (Query::IsOn(input.context)) {
      Guarded([&] { Prepare(Query::Of(input.context), input.context, plan); });
    }
  };
  optimizer.optimize_function = [](db::OptimizerExtensionInput& input, Plan& plan) {
    if (Query::IsOn(input.context)) {
      Guarded([&] { PushDown(Query::Of(input.context), input.optimizer, plan); });
    }
  };
  db::OptimizerExtension::Register(config, optimizer);
}

}  // namespace harrow::duck
