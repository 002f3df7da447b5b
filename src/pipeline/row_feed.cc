#include "pipeline/row_feed.h"

#include "pipeline/batch_sink.h"
#include "pipeline/cell_choice.h"

namespace harrow::pipeline {
namespace {

class RowFeed : public BatchSink {
 public:
  RowFeed(const pb::Query& query, const Snapshot& snapshot, Deadline end,
          const RowConsumer& consume)
      : BatchSink(query, snapshot),
        snapshot_(snapshot),
        end_(end),
        consume_(consume),
        choices_(ChooseCells(query, snapshot)),
        columns_(kBatchRows * query.outputs_size()) {}

  void BeginRow(std::string_view row) {
    constexpr size_t kMaxKeptBytes = 1 << 20;
    if (batch_.full() || text_.used_bytes() + cells_.size() * sizeof(harrow_cell) > kMaxKeptBytes) {
      RunBatch();
    }
    first_cell_[batch_.size()] = cells_.size();
    batch_.BeginRow(row);
  }

  void Add(size_t family, const Cell& cell) {
    batch_.Add(family, cell);
    if (choices_[family].Has(cell.qualifier)) {
      Keep(family, text_.Copy(cell.qualifier), text_.Copy(cell.value), cell.timestamp);
    }
  }

  void AddRows(size_t family, std::span<const Cell> cells, size_t rows) {
    if (!WorthBorrowing(rows)) return scan::AddEach(family, cells, *this);
    if (!query_.cells().empty()) {
      const CellChoice& choice = choices_[family];
      size_t row = batch_.size();
      for (const Cell& cell : cells) {
        if (cell.step == Step::kNewRow) first_cell_[row++] = cells_.size();
        if (choice.Has(cell.qualifier)) Keep(family, cell.qualifier, cell.value, cell.timestamp);
      }
    }
    batch_.Borrow(family, cells);
    RunBatch();
  }

  bool Full() const override { return stopped_ || end_.passed(); }

  // Set if it has been given rows that it did not pass on.
  const std::optional<std::string>& resume() const { return resume_; }
  uint64_t rows_dropped() const { return rows_dropped_; }

 private:
  [[gnu::always_inline]] void Keep(size_t family, std::string_view qualifier,
                                   std::string_view value, int64_t timestamp) {
    cells_.push_back(
        {BytesOf(snapshot_.families[family].name), BytesOf(qualifier), BytesOf(value), timestamp});
  }

  void Take(expr::Selection selection) override {
    size_t next = 0;  // In the batch.
    if (!stopped_) {
      Arrange(selection);
      const size_t passed = Feed(selection.rows.size());
      next = passed < selection.rows.size() ? selection.rows[passed] : batch_.size();
    }
    if (next < batch_.size() && !resume_) resume_ = Keys()[next];
    rows_dropped_ += batch_.size() - next;
    cells_.clear();
    text_.Clear();
  }

  const PerRow<std::string_view>& Keys() const {
    return batch_.vectors()[0].values<std::string_view>();
  }

  void Arrange(expr::Selection selection) {
    const std::vector<const Vector*> outputs = Outputs(selection);
    const size_t width = outputs.size();
    for (size_t column = 0; column < width; ++column) {
      const auto& values = outputs[column]->values<std::string_view>();
      const auto& valid = outputs[column]->valid();
      for (const uint16_t row : selection.rows) {
        columns_[row * width + column] = valid[row] ? BytesOf(values[row]) : harrow_bytes{};
      }
    }
    first_cell_[batch_.size()] = cells_.size();
    const auto& keys = Keys();
    harrow_row* out = rows_.data();
    for (const uint16_t row : selection.rows) {
      *out++ = {BytesOf(keys[row]), columns_.data() + row * width, width,
                cells_.data() + first_cell_[row], first_cell_[row + 1] - first_cell_[row]};
    }
  }

  // Slices start small and grow only while they are quick. Returns how many rows went.
  size_t Feed(size_t count) {
    constexpr std::chrono::milliseconds kQuick{10};
    size_t passed = 0;
    while (passed < count && !stopped_) {
      const size_t size = std::min(slice_, count - passed);
      const Deadline quick(kQuick);
      stopped_ = !consume_({&rows_[passed], size}) || end_.passed();
      slice_ = quick.passed() ? (size + 1) / 2 : std::min(2 * slice_, kBatchRows);
      passed += size;
    }
    return passed;
  }

  const Snapshot& snapshot_;
  Deadline end_;
  const RowConsumer& consume_;
  std::vector<CellChoice> choices_;  // By family.

  // Of the batch.
  Arena text_;
  std::vector<harrow_cell> cells_;
  std::array<size_t, kBatchRows + 1> first_cell_{};
  std::vector<harrow_bytes> columns_;
  PerRow<harrow_row> rows_{};

  size_t slice_ = 1;
  bool stopped_ = false;
  std::optional<std::string> resume_;
  uint64_t rows_dropped_ = 0;
};

}  // namespace

ScanProgress FeedRows(const pb::Request& request, Region& region, Deadline end,
                      const RowConsumer& consume) {
  RowFeed feed(request.query(), region.snapshot(), end, consume);
  const ScanProgress scanned = ScanInto(feed, request, region);
  feed.RunBatch();
  return {feed.resume() ? feed.resume() : scanned.resume, scanned.rows_read - feed.rows_dropped(),
          scanned.blocks_read, feed.batch().seen()};
}

}  // namespace harrow::pipeline
