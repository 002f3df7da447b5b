#include "client/read.h"

#include "aggregate/sorted_groups.h"
#include "base/escape.h"
#include "client/finisher.h"
#include "client/group_merger.h"
#include "client/look_up.h"
#include "client/unknown_column.h"

namespace harrow::client {
namespace {

// One run of a plan, which may take several passes over its rows or groups.
class PlanRun {
 public:
  PlanRun(Table& table, const sql::Plan& plan, const ReadOptions& options, Stats& stats)
      : table_(table),
        plan_(plan),
        options_(options),
        stats_(stats),
        reach_(LookUp(table, plan, options, stats)) {
    query().set_skip_bad_cells(options.skip_bad_cells);
    query().set_batch_rows(options.batch_rows);
    if (reach_.by_index) request_.set_look_up(true);
  }

  void MergeGroups() {
    groups_.emplace(query(), options_.memory_bytes);
    Read(PageOrder::kAtOnce, [&](const pb::Reply& page) {
      groups_->Add(page.groups());
      return true;
    });
    sorters_ = groups_->Finish();
    for (const Sorter* sorter : sorters_) stats_.bytes_spilled += sorter->spilled_bytes();
  }

  // Any groups must have been merged.
  void Deliver(ResultSink& sink) {
    std::vector<SortGuess> guesses(plan_.order.size());
    // Each key can need two more passes. Any beyond those come from writes.
    for (size_t passes = 0; passes <= 2 * guesses.size() + 2; ++passes) {
      Finisher finisher(plan_, guesses, options_.memory_bytes / (groups_ ? 6 : 3), sink);
      groups_ ? FeedGroups(finisher) : FeedRows(guesses, finisher);
      if (auto better = finisher.Reconsider()) {
        guesses = std::move(*better);
        continue;
      }
      groups_.reset();
      seen_.Check(table_, options_, stats_);
      finisher.Finish(stats_);
      return NoteBadCells();
    }
    Fail(Code::kUnavailable,
         "the table keeps changing in a way that changes its order; declare the columns of the "
         "ORDER BY");
  }

 private:
  pb::Query& query() { return *request_.mutable_query(); }

  void Read(PageOrder order, const std::function<bool(const pb::Reply&)>& accept) {
    stats_.bad_cells = bad_before_;  // An earlier pass has met the same ones.
    FanOut(table_, request_, reach_.ranges, order, options_, stats_, [&](const pb::Reply& page) {
      seen_.Add(page);
      return accept(page);
    });
  }

  void FeedGroups(Finisher& finisher) {
    seen_.Check(table_, options_, stats_);
    aggregate::ReadSortedGroups(query(), sorters_, finisher.inputs(), [&](size_t rows) {
      options_.deadline.Check();
      return finisher.AddBatch(rows);
    });
  }

  void FeedRows(const std::vector<SortGuess>& guesses, Finisher& finisher) {
    if (std::ranges::any_of(guesses, &SortGuess::check_dates)) query().clear_order();
    for (int i = 0; i < query().order_size(); ++i) {
      if (plan_.order[i].untyped_name.empty()) continue;
      query().mutable_order(i)->set_numbers_by_value(guesses[i].numbers_by_value);
    }
    Read(PageOrder::kByKey, std::bind_front(&Finisher::AddRows, &finisher));
  }

  void NoteBadCells() {
    const uint64_t bad = stats_.bad_cells - bad_before_;
    if (bad == 0) return;
    stats_.notes.insert(
        fmt::format("{} bad cell{} skipped, as NULL", bad, bad == 1 ? " was" : "s were"));
  }

  Table& table_;
  const sql::Plan& plan_;
  const ReadOptions& options_;
  Stats& stats_;
  Reach reach_;
  pb::Request request_ = plan_.request;
  uint64_t bad_before_ = stats_.bad_cells;
  SeenColumns seen_{plan_};
  std::optional<GroupMerger> groups_;
  std::vector<Sorter*> sorters_;
};

}  // namespace

void RunPlan(Table& table, const sql::Plan& plan, const ReadOptions& options, Stats& stats,
             ResultSink& sink) {
  sink.Begin(plan.labels);
  std::optional<PlanRun> run(std::in_place, table, plan, options, stats);
  try {
    if (plan.request.query().grouped()) run->MergeGroups();
  } catch (const Error& error) {
    // If the cause is another, the second run meets it too.
    if (!plan.for_text || error.code() != Code::kInvalid) throw;
    run.emplace(table, *plan.for_text, options, stats).MergeGroups();
  }
  run->Deliver(sink);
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
           for (ByteReader in(page.rows().values()); !in.empty();) {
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
    found = page.rows().count() > 0;
    return !found;
  });
  return found;
}

}  // namespace harrow::client
