#include "client/bulk_delete.h"

#include "base/allowance.h"
#include "client/look_up.h"
#include "client/plugin_functions.h"
#include "client/read.h"
#include "client/unknown_column.h"
#include "host/errors.h"
#include "sql/planner.h"

namespace harrow::client {
namespace {

sql::Plan PlanBulk(TableReader& cluster, const BulkTarget& target, const TableInfo& table) {
  sql::RowChoice choice{Unite({target.range})};
  if (target.where) BindPluginCalls(cluster, table, choice.conditions.emplace_back(*target.where));
  std::vector<pb::Column> cells(std::max<size_t>(target.columns.size(), 1));
  for (size_t i = 0; i < target.columns.size(); ++i) {
    const std::string& name = target.columns[i];
    const size_t colon = name.find(':');
    cells[i].set_family(choice.families.emplace_back(name.substr(0, colon)));
    if (colon != std::string::npos) cells[i].set_qualifier(name.substr(colon + 1));
  }
  sql::Plan plan = sql::PlanRows(choice, table);
  plan.request.mutable_query()->mutable_cells()->Add(cells.begin(), cells.end());
  return plan;
}

// For the embedded store and the client path.
void WriteMarkers(TableWriter& cluster, const std::string& table, const pb::Reply& page,
                  CellType type) {
  std::vector<Mutation> markers;
  for (const pb::Deletion& row : page.deleted().deletions()) {
    for (const pb::Deletion::Marker& it : row.markers()) {
      markers.push_back({it.family(),
                         {.row = row.row(),
                          .qualifier = it.qualifier(),
                          .timestamp = it.timestamp(),
                          .type = type}});
    }
  }
  if (!markers.empty()) cluster.Write(table, markers);
}

}  // namespace

void BulkDelete(Cluster& cluster, const BulkTarget& target, BulkMode mode,
                const ReadOptions& options, Stats& stats, ResultSink& sink) {
  const Allowance allowance(options.deadline, options.memory_bytes);
  const std::unique_ptr<Table> table = cluster.Open(target.table);
  sql::Plan plan = PlanBulk(cluster, target, table->info());
  const auto absent = FindAbsentColumn(plan, *table, options);
  if (absent) stats.notes.insert("no row has " + *absent);
  const bool refused = absent && mode == BulkMode::kDelete;
  if (refused) mode = BulkMode::kDryRun;
  const bool versions = mode != BulkMode::kCount && options.time_range.has_value();
  if (versions) plan.request.set_versions(INT32_MAX);
  const auto action = versions ? pb::BulkDelete::DELETE_VERSIONS : pb::BulkDelete::DELETE_COLUMNS;
  plan.request.mutable_bulk_delete()->set_action(pb::BulkDelete::COUNT);
  const Reach reach = LookUp(*table, plan, options, stats);
  if (mode == BulkMode::kDelete) {
    // A condition that has two meanings for some row must be refused before any row goes.
    if (sql::MayBeAmbiguous(plan.request.query())) {
      FanOut(*table, plan.request, reach.ranges, PageOrder::kAny, options, stats,
             [](const pb::Reply&) { return true; });
    }
    plan.request.mutable_bulk_delete()->set_action(action);
  }

  uint64_t rows = 0;
  uint64_t cells = 0;
  const uint64_t lost_before = stats.lost_calls;
  try {
    FanOut(*table, plan.request, reach.ranges, PageOrder::kAny, options, stats,
           [&](const pb::Reply& page) {
             WriteMarkers(cluster, target.table, page,
                          versions ? CellType::kDelete : CellType::kDeleteColumn);
             rows += page.deleted().rows();
             cells += page.deleted().cells();
             return true;
           });
  } catch (const Error& error) {
    if (mode != BulkMode::kDelete) throw;
    Fail(error.code(), "{}; the delete is unfinished, after at least {} rows", error.what(), rows);
  }
  if (refused && rows > 0) {
    Fail(Code::kInvalid, "nothing was deleted: the condition holds for {} rows, but no row has {}",
         rows, *absent);
  }
  sink.Begin({"rows", "cells"});
  if (mode == BulkMode::kDryRun) stats.notes.insert("nothing was deleted");
  if (mode != BulkMode::kDelete || stats.lost_calls == lost_before) {
    return sink.Add({Decimal{rows}, Decimal{cells}});
  }
  // What a lost call has deleted is gone before its page runs again, and so is never counted.
  sink.Add({Null{}, Null{}});
  stats.notes.insert(
      fmt::format("the delete is complete, but a page had to run again, so the counts are unknown: "
                  "at least {} rows and {} cells",
                  rows, cells));
}

}  // namespace harrow::client
