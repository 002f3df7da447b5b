// From a scanner's cells to an operator's batches.
#pragma once

#include "base/retry.h"
#include "pipeline/operator.h"
#include "pipeline/scan_progress.h"
#include "scan/batch_builder.h"
#include "scan/row_scanner.h"
#include "scan/scanner.h"

namespace harrow::pipeline {

// A scan::CellSink that gathers rows into batches, runs a query's filter on each, and gives what is
// left to an operator.
class Feeder : public scan::BatchConsumer {
 public:
  Feeder(const pb::Query& query, const Snapshot& snapshot, Operator& to, Deadline end)
      : batch_(snapshot, query),
        query_(query),
        evaluator_(query.expressions(), batch_.vectors(), &query),
        to_(to),
        end_(end) {
    for (const pb::Column& it : query.expected()) expected_.emplace(it.family(), it.qualifier());
  }

  scan::BatchBuilder& batch() final { return batch_; }
  bool Full() const override { return resume_ || to_.Full() || end_.passed(); }
  void RunBatch() final;

  [[gnu::always_inline]] void BeginRow(std::string_view row) {
    if (batch_.full()) [[unlikely]] {
      RunBatch();
    }
    batch_.BeginRow(row);
  }

  [[gnu::always_inline]] void Add(size_t family, const Cell& cell) { batch_.Add(family, cell); }

  void AddRows(size_t family, std::span<const Cell> cells, size_t rows) {
    if (!WorthBorrowing(rows)) return scan::AddEach(family, cells, *this);
    batch_.Borrow(family, cells);
    RunBatch();
  }

  // Runs a scanner's last batch. Takes how far the scanner has come, and returns how far the
  // operator has.
  ScanProgress EndScan(const ScanProgress& scanned);

  // Finishes the operator, and adds what all the scans have met.
  ScanProgress Finish(ScanProgress progress);

 protected:
  bool WorthBorrowing(size_t rows) const {
    return rows >= scan::kMinBorrowedRows && rows <= batch_.room();
  }

  scan::BatchBuilder batch_;

  // The cells of the batch that are passed on whole.
  Arena cell_text_;
  std::vector<harrow_cell> cells_;
  std::array<size_t, kBatchRows + 1> first_cell_{};

 private:
  void FindUnexpected(Rows rows);

  const pb::Query& query_;
  expr::Evaluator evaluator_;
  Operator& to_;
  Deadline end_;
  std::optional<std::string> resume_;  // The first row that the operator has not taken.
  uint64_t rows_dropped_ = 0;
  std::set<std::pair<std::string_view, std::string_view>> expected_;
  std::set<std::pair<std::string, std::string>> unexpected_;
};

// Gives the operator the request's rows as `query` sees them, from the column cache or by the
// quickest scanner that can. It stops soon after `end`.
ScanProgress Feed(const pb::Request& request, const pb::Query& query, Region& region, Deadline end,
                  Operator& to);

}  // namespace harrow::pipeline
