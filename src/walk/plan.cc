#include "walk/plan.h"

#include <algorithm>
#include <map>

#include "base/names.h"
#include "expr/query.h"
#include "walk/label.h"
#include "walk/walker.h"

namespace harrow::walk {
namespace {

using Layout = Walk::Layout;

void Require(bool holds, std::string_view problem) {
  if (!holds) Fail(Code::kInvalid, "{}", problem);
}

[[noreturn]] void FailOnlyClient(std::string_view what) {
  Fail(Code::kInvalid, "a method's walk cannot have {}", what);
}

void CheckStep(const Walk::Step& step) {
  const bool qualifiers = step.layout == Layout::kQualifiers;
  const bool keys = step.layout == Layout::kKeys;
  Require(keys || step.separator.empty(), "only edges in keys have a separator");
  Require(!keys || step.source.empty(), "edges in keys have no source");
  Require(qualifiers || keys || !step.source.empty(), "it must name its column or plugin");
  Require(qualifiers || keys || (step.label.empty() && step.label_end.empty()),
          "only edges in qualifiers or keys have labels");
  Require(qualifiers || step.edge_where.empty(),
          "only edges in qualifiers have `edge_where`; use `where`");
  Require(step.layout == Layout::kPlugin || step.params.empty(), "only a plugin has parameters");
}

// A bound would cut two searches in other places than one, and a condition would meet the other end
// of each edge.
bool MaySearchFromBothEnds(const Walk& walk) {
  const auto is_plain = [](const Walk::Step& it) {
    return it.where.empty() && it.edge_where.empty();
  };
  return walk.reverse && walk.steps.size() == 1 && is_plain(walk.steps[0]) &&
         is_plain(*walk.reverse) && !walk.to.empty() && walk.find != Walk::Find::kPaths &&
         walk.max_degree == Walk::kNoLimit && walk.max_visited == Walk::kNoLimit;
}

// Gives each table's vertices a number.
void NumberKinds(const Walk& walk, const std::string& rows_table, pb::Walk& plan) {
  if (walk.one_graph || plan.steps().empty()) return;
  std::map<std::string, uint32_t> kinds;
  const auto kind_of = [&](const std::string& table) {
    return kinds.try_emplace(table, kinds.size()).first->second;
  };
  for (pb::Walk::Step& step : *plan.mutable_steps()) step.set_kind(kind_of(step.read().table()));
  const auto steps = static_cast<uint32_t>(plan.steps_size());
  if (plan.hops() != steps) {
    plan.set_last_kind(plan.steps(static_cast<int>(plan.hops() % steps)).kind());
  } else if (!rows_table.empty() || kinds.size() > 1) {
    plan.set_last_kind(kind_of(rows_table));
  }
}

}  // namespace

pb::Walk Planner::Plan(const Walk& walk) {
  if (walk.steps.size() > kMaxSteps || walk.hops > kMaxHops) {
    Fail(Code::kInvalid, "a walk has at most {} steps and {} hops", kMaxSteps, kMaxHops);
  }
  Require(!walk.steps.empty() || walk.hops == 0, "the walk has no steps");
  Require(walk.max_degree > 0, "the cap on degrees must be above 0");
  pb::Walk plan;
  for (const std::string& start : walk.starts) {
    CheckRowKey(start);
    plan.add_starts(start);
  }
  for (const Walk::Step& step : walk.steps) {
    try {
      *plan.add_steps() = PlanStep(step, walk.max_degree);
    } catch (const Error& error) {
      if (error.code() != Code::kInvalid || walk.steps.size() == 1) throw;
      Fail(error.code(), "step {}: {}", &step - walk.steps.data() + 1, error.what());
    }
  }
  if (MaySearchFromBothEnds(walk)) {
    *plan.mutable_reverse() = PlanStep(walk.reverse.value(), walk.max_degree);
  }
  // Only the paths and the degrees count each edge.
  for (pb::Walk::Step& step : *plan.mutable_steps()) {
    pb::Request& request = *step.mutable_read()->mutable_request();
    if (request.has_edges() && walk.find != Walk::Find::kPaths &&
        walk.max_degree == Walk::kNoLimit) {
      request.mutable_edges()->set_distinct(true);
    }
  }
  plan.set_hops(walk.hops.value_or(walk.steps.size()));
  plan.set_find(static_cast<pb::Walk::Find>(walk.find));
  plan.set_to(walk.to);
  plan.set_count(walk.count);
  plan.set_limit(walk.limit);
  plan.set_max_degree(walk.max_degree);
  plan.set_max_visited(walk.max_visited);

  const Walk::Rows& rows = walk.rows;
  const std::string named = rows.table.empty() ? "" : TableName(rows.table);
  NumberKinds(walk, named, plan);
  if (named.empty() && rows.columns.empty() && rows.where.empty()) return plan;
  std::string table = named;
  for (const pb::Walk::Step& step : plan.steps()) {
    if (table.empty()) table = step.read().table();
    Require(!named.empty() || table == step.read().table(),
            "the steps read several tables, so name the one that has the last vertices' rows");
  }
  table = NameOf(table);
  plan.mutable_result()->set_table(table);
  *plan.mutable_result()->mutable_request() = Rows(table, rows.columns, rows.where);
  return plan;
}

std::string Planner::NameOf(const std::string& table) const {
  Require(!table.empty() || !home_.empty(), "it must name a table");
  return TableName(table.empty() ? home_ : table);
}

pb::Walk::Step Planner::PlanStep(const Walk::Step& step, uint64_t max_degree) {
  CheckStep(step);
  const std::string table = NameOf(step.table);
  const bool loaded =
      step.layout == Layout::kQualifiers && (step.source.empty() || step.source == kEdgeFamily);
  pb::Label label;
  label.set_end(loaded && step.label_end.empty() ? std::string(kEdgeLabelEnd) : step.label_end);
  label.set_wanted(step.label);
  Require(step.label.empty() || !label.end().empty(),
          "to follow a label, say with `label_end` what ends one");
  Require(label.end().empty() || step.label.find(label.end()) == std::string::npos,
          "a label cannot hold what ends it");

  pb::Walk::Step plan;
  plan.mutable_read()->set_table(table);
  pb::Request& request = *plan.mutable_read()->mutable_request();
  if (step.layout == Layout::kPlugin) {
    request = Handler(table, step);
  } else if (step.layout == Layout::kColumn) {
    request = StepRows(table, {step.source}, step.where);
  } else if (step.layout == Layout::kKeys) {
    request = StepRows(table, {}, step.where);
    plan.set_separator(step.separator);
    *plan.mutable_label() = label;
  } else {
    request.add_families(loaded ? std::string(kEdgeFamily) : step.source);
    *request.mutable_edges()->mutable_label() = label;
    if (max_degree != Walk::kNoLimit) request.mutable_edges()->set_max_listed(max_degree + 1);
    if (!step.edge_where.empty()) *request.mutable_query() = EdgeFilter(step.edge_where);
    // Its columns may follow a row's edges, which are not all read at once.
    if (!step.where.empty()) {
      plan.mutable_check()->set_table(table);
      *plan.mutable_check()->mutable_request() = StepRows(table, {}, step.where);
    }
  }
  return plan;
}

pb::Request Planner::Rows(const std::string&, const std::vector<std::string>& columns,
                          const std::string& where) {
  if (!where.empty()) FailOnlyClient("a condition");
  pb::Request request;
  expr::AddOutput(0, *request.mutable_query());
  for (const std::string& column : columns) {
    expr::AddOutput(expr::InputOf(expr::ParseColumn(column), *request.mutable_query()),
                    *request.mutable_query());
  }
  expr::ReadFamilies({}, request);
  return request;
}

pb::Query Planner::EdgeFilter(const std::string&) { FailOnlyClient("a condition"); }

pb::Request Planner::Handler(const std::string&, const Walk::Step&) {
  FailOnlyClient("a plugin's step");
}

}  // namespace harrow::walk
