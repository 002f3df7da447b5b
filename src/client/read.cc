#include "client/read.h"

#include "base/escape.h"
#include "client/finisher.h"
#include "client/group_merger.h"
#include "client/look_up.h"
#include "client/unknown_column.h"
#include "exec/sorted_groups.h"

namespace harrow::client {
namespace {

// The columns of a query that its pages have met.
class SeenColumns {
 public:
  explicit SeenColumns(const pb::Query& query) : query_(query), seen_(query.columns_size()) {}

  void Add(const pb::Reply& page) {
    const std::lock_guard lock(mutex_);
    any_row_ = any_row_ || page.rows_read() > 0;
    for (int i = 0; i < std::min(page.column_seen_size(), query_.columns_size()); ++i) {
      seen_[i] = seen_[i] || page.column_seen(i);
    }
  }

  void NoteTheRest(Table& table, const std::set<std::string>& aliases, const ReadOptions& options,
                   Stats& stats) const {
    KnownColumns known(table, options);
    for (int i = 0; any_row_ && i < query_.columns_size(); ++i) {
      const pb::Column& column = query_.columns(i);
      if (seen_[i] || known.Has(column)) continue;
      stats.notes.insert("no row that was read has " + known.Explain(column));
      if (aliases.contains(column.qualifier())) {
        stats.notes.insert(fmt::format("only GROUP BY, HAVING and ORDER BY can use the alias {}",
                                       Quote(column.qualifier())));
      }
    }
  }

 private:
  const pb::Query& query_;
  std::mutex mutex_;
  std::vector<bool> seen_;
  bool any_row_ = false;
};

}  // namespace

void RunPlan(Table& table, const sql::Plan& plan, const ReadOptions& options, Stats& stats,
             ResultSink& sink) {
  pb::Request request = plan.request;
  pb::Query& query = *request.mutable_query();
  query.set_skip_bad_cells(options.skip_bad_cells);
  query.set_batch_rows(options.batch_rows);
  const uint64_t bad_before = stats.bad_cells;
  const Reach reach = LookUp(table, plan, options, stats);
  if (reach.by_index) request.set_look_up(true);

  Finisher finisher(plan, options.memory_bytes / (query.grouped() ? 6 : 3), sink);
  SeenColumns seen(query);
  std::optional<GroupMerger> groups;
  if (query.grouped()) groups.emplace(query, options.memory_bytes);
  FanOut(table, request, reach.ranges, groups ? PageOrder::kAtOnce : PageOrder::kByKey, options,
         stats, [&](const pb::Reply& page) {
           seen.Add(page);
           if (groups) groups->Add(page);
           return groups || finisher.AddRows(page);
         });
  if (groups) {
    const std::vector<Sorter*> sorters = groups->Finish();
    for (const Sorter* sorter : sorters) stats.bytes_spilled += sorter->spilled_bytes();
    exec::ReadSortedGroups(query, sorters, finisher.inputs(), [&](size_t rows) {
      options.deadline.Check();
      return finisher.AddBatch(rows);
    });
    groups.reset();
  }
  finisher.Finish(stats);
  seen.NoteTheRest(table, plan.aliases, options, stats);
  if (const uint64_t bad = stats.bad_cells - bad_before; bad > 0) {
    stats.notes.insert(
        fmt::format("{} bad cell{} skipped, as NULL", bad, bad == 1 ? " was" : "s were"));
  }
}

void ScanCells(Table& table, const KeyRange& range, uint64_t max_rows, const ReadOptions& options,
               Stats& stats, ResultSink& sink) {
  const std::vector<std::string> labels = {"row", "family", "qualifier", "timestamp", "value"};
  sink.Begin(labels);
  pb::Request request;
  request.set_wanted_rows(max_rows);
  Row cell(labels.size());
  uint64_t rows = 0;
  FanOut(table, request, Unite({range}), PageOrder::kByKey, options, stats,
         [&](const pb::Reply& page) {
           for (ByteReader in(page.values()); !in.empty();) {
             const Value last_row = std::move(cell[0]);
             for (Value& field : cell) field = Own(ReadValue(in));
             if (cell[0] != last_row && ++rows > max_rows) return false;
             sink.Add(cell);
           }
           return rows < max_rows;
         });
}

bool HasRows(Table& table, const ReadOptions& options, pb::Request request) {
  request.set_wanted_rows(1);
  Stats stats;
  bool found = false;
  FanOut(table, request, {KeyRange{}}, PageOrder::kAny, options, stats, [&](const pb::Reply& page) {
    found = page.count() > 0;
    return !found;
  });
  return found;
}

}  // namespace harrow::client
