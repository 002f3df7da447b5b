#pragma once

#include <vector>

#include "expr/evaluator.h"
#include "pipeline/scan_progress.h"
#include "protocol/wire.h"
#include "scan/batch_builder.h"
#include "scan/row_scanner.h"
#include "scan/scanner.h"

namespace harrow::pipeline {

// Most of a scan::CellSink: it gathers rows into batches, and runs a query's filter on each.
class BatchSink : public scan::BatchConsumer {
 public:
  BatchSink(const pb::Query& query, const Snapshot& snapshot)
      : query_(query),
        batch_(snapshot, query),
        evaluator_(query.expressions(), batch_.vectors(), &query) {}

  scan::BatchBuilder& batch() final { return batch_; }
  bool Full() const override { return false; }

  [[gnu::noinline]] void RunBatch() final {
    const expr::Selection all = evaluator_.Begin(batch_.size());
    Take(query_.has_filter() ? evaluator_.Filter(query_.filter(), all) : all);
    batch_.Clear();
  }

  [[gnu::always_inline]] void BeginRow(std::string_view row) {
    if (batch_.full()) [[unlikely]] {
      RunBatch();
    }
    batch_.BeginRow(row);
  }

  [[gnu::always_inline]] void Add(size_t family, const Cell& cell) { batch_.Add(family, cell); }

  void AddRows(size_t family, std::span<const Cell> cells, size_t rows) {
    if (WorthBorrowing(rows)) {
      batch_.Borrow(family, cells);
      RunBatch();
    } else {
      scan::AddEach(family, cells, *this);
    }
  }

 protected:
  // Takes the rows of the batch that pass the filter.
  virtual void Take(expr::Selection selection) = 0;

  bool WorthBorrowing(size_t rows) const {
    return rows >= scan::kMinBorrowedRows && rows <= batch_.room();
  }

  std::vector<const Vector*> Outputs(expr::Selection selection) {
    std::vector<const Vector*> outputs;
    for (const uint32_t output : query_.outputs()) {
      outputs.push_back(&evaluator_.Evaluate(output, selection));
    }
    return outputs;
  }

  const pb::Query& query_;
  scan::BatchBuilder batch_;
  expr::Evaluator evaluator_;
};

// Gives the sink the request's rows, by the quickest scanner that can. Its last batch is left to
// run.
template <scan::CellSink Sink>
ScanProgress ScanInto(Sink& sink, const pb::Request& request, Region& region) {
  if constexpr (std::derived_from<Sink, BatchSink>) {
    const pb::Query& query = request.query();
    if (!query.cell_rows() && query.cells().empty() && request.versions() > 0 &&
        scan::RowScanner::Reads(region.snapshot(), sink.batch())) {
      scan::RowScanner rows(region, scan::OptionsOf(request), sink, scan::MaxRowsOf(request));
      return {rows.Scan(RangesOf(request)), rows.rows_read(), rows.blocks_read()};
    }
  }
  scan::Scanner cells(region, request);
  return {cells.Scan(RangesOf(request), sink), cells.rows_read(), cells.blocks_read()};
}

}  // namespace harrow::pipeline
