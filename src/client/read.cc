#include "client/read.h"

#include "aggregate/group_merger.h"
#include "base/allowance.h"
#include "base/spare_buffers.h"
#include "client/finisher.h"
#include "client/look_up.h"
#include "client/page_stream.h"
#include "client/unknown_column.h"
#include "column/wire_form.h"

namespace harrow::client {
namespace {

// The rows of a request's pages, in the order of their keys.
class PageRows : public BatchReader {
 public:
  PageRows(Table& table, const pb::Request& request, const KeyRanges& ranges, bool read_ahead,
           const ReadOptions& options, Stats& stats, PageWatch watch = {})
      : pages_(table, request, ranges, PageOrder::kByKey, read_ahead, options, stats),
        watch_(std::move(watch)) {}

  size_t Read(std::span<Vector> out) override {
    while (in_.empty()) {
      if (page_) SpareBuffers::Give(std::move(*page_->mutable_rows()->mutable_batches()));
      page_.reset();
      page_ = pages_.Next();
      if (!page_) return 0;
      if (watch_) watch_(*page_);
      in_ = ByteReader(page_->rows().batches());
    }
    return ReadBatch(in_, out);
  }

  bool at_end_of_page() const { return in_.empty(); }

 private:
  PageStream pages_;
  PageWatch watch_;
  std::optional<pb::Reply> page_;
  ByteReader in_{""};
};

// One run of a plan, which may take several passes over its rows or groups.
class PlanRun : public ResultStream {
 public:
  PlanRun(std::shared_ptr<Table> table, sql::Plan plan, const ReadOptions& options, Stats& stats,
          PageWatch watch)
      : table_(std::move(table)),
        plan_(std::move(plan)),
        options_(options),
        stats_(stats),
        watch_(std::move(watch)) {}

  // The fields can change until the groups have been merged: see Plan::for_text.
  const std::vector<ResultField>& fields() const override { return plan_.fields; }

  std::optional<ResultBatch> Next() override {
    const Allowance allowance(options_.deadline, options_.memory_bytes);
    if (!finisher_) Start();
    if (ended_) return {};
    std::optional<ResultBatch> batch = finisher_.value().Next(input_.get());
    if (!batch) End();
    return batch;
  }

  bool CanRewind() const override { return grouped() || !plan_.order.empty(); }

  void Rewind() override {
    ended_ = false;
    finisher_.value().Rewind();
    if (groups_) ReadGroupsInOrder();
  }

 private:
  bool grouped() const { return plan_.request.query().grouped(); }
  pb::Query& query() { return *request_.mutable_query(); }

  void Notice(const pb::Reply& page) {
    seen_.value().Add(page);
    groups_sent_ += page.groups().count();
    if (watch_) watch_(page);
  }

  void Start() {
    try {
      Prepare();
    } catch (const Error& error) {
      // If the cause is another, the second run meets it too.
      if (!plan_.for_text || error.code() != Code::kInvalid) throw;
      plan_ = sql::Plan(*plan_.for_text);
      Prepare();
    }
    if (!plan_.order.empty()) return Sort();
    finisher_.emplace(plan_, std::vector<SortGuess>(), 0, from_servers_);
    groups_ ? ReadGroupsInOrder() : ReadRows({});
  }

  // Finds which ranges to read, and merges any groups.
  void Prepare() {
    reach_ = LookUp(*table_, plan_, options_, stats_);
    request_ = plan_.request;
    query().set_skip_bad_cells(options_.skip_bad_cells);
    query().set_batch_rows(options_.batch_rows);
    if (reach_.by_index) request_.set_look_up(true);
    SeenColumns& seen = seen_.emplace(plan_);
    if (!grouped()) return;
    stats_.bad_cells = bad_before_;
    aggregate::GroupMerger& groups =
        groups_.emplace(query(), options_.memory_bytes,
                        plan_.order.empty() && plan_.wanted() == UINT64_MAX && !plan_.in_any_order);
    FanOut(*table_, request_, reach_.ranges, PageOrder::kAtOnce, options_, stats_,
           [&](const pb::Reply& page) {
             Notice(page);
             groups.Add(page.groups());
             return true;
           });
    groups.Finish();
    seen.Check(*table_, options_, stats_);
  }

  void ReadGroupsInOrder() {
    input_.reset();
    const uint64_t sorted = plan_.having ? UINT64_MAX : plan_.wanted();
    constexpr uint64_t kCheaplySorted = 100'000;  // So few come in one order on every run.
    const bool unsorted = plan_.in_any_order && groups_sent_ > kCheaplySorted;
    input_ = groups_.value().Read(unsorted ? std::nullopt : std::optional(sorted));
  }

  void ReadRows(const std::vector<SortGuess>& guesses) {
    if (std::ranges::any_of(guesses, &SortGuess::check_dates)) query().clear_order();
    for (int i = 0; i < query().order_size(); ++i) {
      if (plan_.order[i].untyped_name.empty()) continue;
      query().mutable_order(i)->set_numbers_by_value(guesses[i].numbers_by_value);
    }
    stats_.bad_cells = bad_before_;  // An earlier pass has met the same ones.
    from_servers_.assign(query().order_size(), {});
    const auto watch = [this](const pb::Reply& page) {
      Notice(page);
      for (int i = 0; i < std::min(page.rows().censuses_size(), query().order_size()); ++i) {
        from_servers_[i].Merge(page.rows().censuses(i));
      }
    };
    input_ = std::make_unique<PageRows>(*table_, request_, reach_.ranges,
                                        !request_.has_wanted_rows(), options_, stats_, watch);
  }

  void Sort() {
    std::vector<SortGuess> guesses(plan_.order.size());
    // Each key can need two more passes. Any beyond those come from writes.
    for (size_t passes = 0; passes <= 2 * guesses.size() + 2; ++passes) {
      finisher_.emplace(plan_, guesses, options_.memory_bytes / (groups_ ? 6 : 3), from_servers_);
      if (groups_) input_ = groups_->Read({});
      if (!groups_) ReadRows(guesses);
      auto better = finisher_->Sort(*input_);
      input_.reset();
      if (better) {
        guesses = std::move(*better);
        continue;
      }
      spilled_bytes_ = finisher_->spilled_bytes() + (groups_ ? groups_->spilled_bytes() : 0);
      groups_.reset();
      return seen_.value().Check(*table_, options_, stats_);
    }
    Fail(Code::kUnavailable,
         "the table keeps changing in a way that changes its order; declare the columns of the "
         "ORDER BY");
  }

  void End() {
    ended_ = true;
    input_.reset();
    if (std::exchange(reported_, true)) return;
    seen_.value().Check(*table_, options_, stats_);
    stats_.bytes_spilled += groups_ ? groups_->spilled_bytes() : spilled_bytes_;
    if (const uint64_t bad = stats_.bad_cells - bad_before_; bad > 0) {
      stats_.notes.insert(BadCellsNote(bad));
    }
  }

  std::shared_ptr<Table> table_;
  sql::Plan plan_;
  const ReadOptions& options_;
  Stats& stats_;
  PageWatch watch_;
  uint64_t bad_before_ = stats_.bad_cells;
  uint64_t spilled_bytes_ = 0;
  std::atomic<uint64_t> groups_sent_ = 0;
  bool ended_ = false;
  bool reported_ = false;

  Reach reach_;
  pb::Request request_;
  std::optional<SeenColumns> seen_;
  std::optional<aggregate::GroupMerger> groups_;
  std::vector<functions::Census> from_servers_;
  std::unique_ptr<BatchReader> input_;
  std::optional<Finisher> finisher_;
};

class CellScan : public ResultStream {
 public:
  CellScan(std::shared_ptr<Table> table, KeyRange range, uint64_t max_rows,
           const ReadOptions& options, Stats& stats)
      : table_(std::move(table)),
        range_(std::move(range)),
        max_rows_(max_rows),
        options_(options),
        stats_(stats) {}

  const std::vector<ResultField>& fields() const override {
    static const std::vector<ResultField> kFields = {
        {"row"}, {"family"}, {"qualifier"}, {"timestamp", Type::kExact}, {"value"}};
    return kFields;
  }

  std::optional<ResultBatch> Next() override {
    if (!std::exchange(started_, true)) {
      pb::Request request;
      request.set_wanted_rows(max_rows_);
      cells_.emplace(*table_, request, Unite({range_}), max_rows_ == UINT64_MAX, options_, stats_);
    }
    // A page holds whole rows.
    const bool done =
        !cells_ || rows_ > max_rows_ || (rows_ == max_rows_ && cells_->at_end_of_page());
    const size_t count = done ? 0 : cells_->Read(vectors_);
    size_t wanted = 0;
    for (const auto* keys = vectors_[0].values<std::string_view>(); wanted < count; ++wanted) {
      if (keys[wanted] == last_row_) continue;
      last_row_ = keys[wanted];
      if (++rows_ > max_rows_) break;
    }
    if (wanted > 0) return ResultBatch{columns_, FirstRows(wanted)};
    cells_.reset();
    return {};
  }

 private:
  std::shared_ptr<Table> table_;
  KeyRange range_;
  uint64_t max_rows_;
  const ReadOptions& options_;
  Stats& stats_;
  bool started_ = false;
  std::optional<PageRows> cells_;
  std::vector<Vector> vectors_{kCellColumns.begin(), kCellColumns.end()};
  std::vector<const Vector*> columns_ = ColumnsOf(vectors_);
  std::optional<std::string> last_row_;
  uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ResultStream> RunPlan(std::shared_ptr<Table> table, sql::Plan plan,
                                      const ReadOptions& options, Stats& stats, PageWatch watch) {
  return std::make_unique<PlanRun>(std::move(table), std::move(plan), options, stats,
                                   std::move(watch));
}

std::string BadCellsNote(uint64_t count) {
  return fmt::format("{} bad cell{} skipped, as NULL", count, count == 1 ? " was" : "s were");
}

std::unique_ptr<ResultStream> ScanCells(std::shared_ptr<Table> table, const KeyRange& range,
                                        uint64_t max_rows, const ReadOptions& options,
                                        Stats& stats) {
  return std::make_unique<CellScan>(std::move(table), range, max_rows, options, stats);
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
