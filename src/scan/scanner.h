#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "scan/merger.h"
#include "scan/read_rules.h"

namespace harrow::scan {

template <class T>
concept CellSink = requires(T sink, size_t family, std::span<const Cell> cells, size_t rows) {
  // Comes before the first visible cell of each row. What these three are shown is short-lived.
  sink.BeginRow(cells[0].row);
  sink.Add(family, cells[0]);
  // Stands for the two above, on whole rows. Each row's first cell has the step kNewRow.
  sink.AddRows(family, cells, rows);
  // Asked every few hundred stored cells. After a yes, the scan stops at the next row.
  { sink.Full() } -> std::same_as<bool>;
  // It may also have StopsInRow(), a yes to which stops the scan at once.
};

// AddRows() for a sink that has no quicker way.
void AddEach(size_t family, std::span<const Cell> cells, auto& sink) {
  for (const Cell& cell : cells) {
    if (cell.step == Step::kNewRow) sink.BeginRow(cell.row);
    sink.Add(family, cell);
  }
}

// Feeds a region's visible cells to a sink, which the compiler builds into the loop.
class Scanner {
 public:
  Scanner(Region& region, const ReadOptions& options, uint64_t max_rows = UINT64_MAX)
      : region_(region),
        rules_(RulesFor(region.snapshot(), options)),
        rows_left_(max_rows),
        max_rows_(max_rows) {}

  Scanner(Region& region, const pb::Request& request)
      : Scanner(region, OptionsOf(request), MaxRowsOf(request)) {}

  // Says that the sink reads only this column. Other columns may then be left out or garbled.
  void ProjectOnto(std::string_view qualifier) { only_qualifier_ = qualifier; }

  // Returns the row at which to go on if it stopped early, always after reading something.
  template <CellSink Sink>
  std::optional<std::string> Scan(const KeyRanges& ranges, Sink& sink) {
    Merger merger(region_, ranges, only_qualifier_);
    std::optional<std::string> resume = ScanRuns(merger, sink);
    blocks_read_ += merger.blocks_read();
    return resume;
  }

  uint64_t rows_read() const { return max_rows_ - rows_left_; }
  uint64_t blocks_read() const { return blocks_read_; }

 private:
  static constexpr size_t kCellsPerQuestion = 256;

  template <class Sink>
  std::optional<std::string> ScanRuns(Merger& merger, Sink& sink) {
    // The end of the last run.
    std::string row;
    std::string qualifier;
    size_t family = SIZE_MAX;
    bool row_begun = false;
    size_t unasked = 0;

    for (Run run = merger.Next(); !run.cells.empty(); run = merger.Next()) {
      ReadRules& rules = rules_[run.family];
      const Cell* cell = run.cells.data();
      const Cell* const last = &run.cells.back();
      bool new_row = family == SIZE_MAX || !SameBytes(row, cell->row);
      Step step = Step::kNewRow;
      if (!new_row && run.family == family) {
        step = SameBytes(qualifier, cell->qualifier) ? Step::kSameColumn : Step::kNewColumn;
      }
      for (;; step = (++cell)->step, new_row = step == Step::kNewRow) {
        if (new_row) {
          if (stopping_) return std::string(cell->row);
          if (cell != run.cells.data()) cell = TakePlainRows(run, cell, sink);
          row_begun = false;
        }
        if (rules.Visible(*cell, step)) {
          if (!row_begun) {
            row_begun = true;
            if (--rows_left_ == 0) stopping_ = true;
            sink.BeginRow(cell->row);
          }
          sink.Add(run.family, *cell);
        }
        if (cell == last) break;
      }
      if constexpr (requires { sink.StopsInRow(); }) {
        if (sink.StopsInRow()) return std::string(last->row);
      }
      row = last->row;
      qualifier = last->qualifier;
      family = run.family;
      unasked += run.cells.size();
      if (unasked >= kCellsPerQuestion) {
        unasked = 0;
        stopping_ = stopping_ || sink.Full();
      }
    }
    return {};
  }

  // Passes on the whole rows from `first` that need no rule, and returns the start of the next row.
  // The run's last row may go on elsewhere, so it is never among them.
  template <class Sink>
  const Cell* TakePlainRows(const Run& run, const Cell* first, Sink& sink) {
    if (rows_left_ <= run.cells.size()) return first;
    const ReadRules& rules = rules_[run.family];
    const Cell* end = first;
    size_t rows = 0;
    for (; end != &run.cells.back() && rules.Plain(*end); ++end) {
      rows += static_cast<size_t>(end[1].step == Step::kNewRow);
    }
    if (rows == 0) return first;
    while (end->step != Step::kNewRow) --end;
    rows_left_ -= rows;
    sink.AddRows(run.family, {first, end}, rows);
    return end;
  }

  Region& region_;
  std::vector<ReadRules> rules_;
  std::string_view only_qualifier_;
  uint64_t rows_left_;
  uint64_t max_rows_;
  uint64_t blocks_read_ = 0;
  bool stopping_ = false;
};

}  // namespace harrow::scan
