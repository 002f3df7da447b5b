#include "cache/block_reading.h"

#include <deque>
#include <numeric>

#include "cache/cell_lister.h"
#include "cache/run_writer.h"
#include "scan/cell_choice.h"
#include "scan/merger.h"
#include "scan/row_scanner.h"

namespace harrow::cache {
namespace {

// Takes a scanner's batches, and gives each recipe's column of them to a RunWriter.
class Gatherer : public scan::BatchConsumer {
 public:
  Gatherer(const StreamChoice& region, const Recipes& recipes, const ReadingLimits& limits)
      : region_(region),
        recipes_(recipes),
        limits_(limits),
        query_(ListColumns()),
        batch_(region.snapshot(), query_, &facts_),
        writer_(recipes) {
    for (const Recipe& recipe : recipes) {
      decodings_.emplace_back(recipe);
      if (recipe.lists_cells()) listers_.emplace_back(recipe);
      if (recipe.kind() != Kind::CELLS) continue;
      tallies_.push_back({scan::ChooseCells(recipe.parts().cells(), region.snapshot())});
    }
  }

  // Counts some cells of each row. Only a reader of single cells can fill it.
  struct Tally {
    std::vector<scan::CellChoice> choices;
    PerRow<int64_t> counts = {};
  };

  std::span<Tally> tallies() { return tallies_; }
  std::span<CellLister> listers() { return listers_; }
  bool needs_each_cell() const { return !tallies_.empty() || !listers_.empty(); }
  scan::BatchBuilder& batch() override { return batch_; }

  bool Full() const override { return bytes() >= limits_.bytes || limits_.end.passed(); }

  void RunBatch() override {
    const Rows rows = FirstRows(batch_.size());
    auto tally = tallies_.begin();
    auto lister = listers_.begin();
    for (size_t i = 0; i < recipes_.size(); ++i) {
      const Vector& input = batch_.vectors()[inputs_[i]];
      if (recipes_[i].kind() == Kind::VALUE) {
        writer_.Add(i, decodings_[i].Run(input, rows), rows);
      } else if (recipes_[i].kind() == Kind::CELLS) {
        AddNumbers(i, input, [&counts = tally++->counts](size_t row) { return counts[row]; });
      } else if (recipes_[i].lists_cells()) {
        writer_.Add(i, lister++->EndBatch(rows.size()), rows);
      } else if (recipes_[i].is_per_row()) {
        AddTimes(i, input);
      }
    }
    writer_.EndBatch(batch_.vectors()[0], rows);
    ReserveOnce();
    Bounds times = times_;
    for (size_t row = 0; row < rows.size(); ++row) {
      times.least = std::min(times.least, facts_.oldest_ms[row]);
      times.greatest = std::max(times.greatest, facts_.newest_ms[row]);
    }
    times_ = times;
    batch_.Clear();
  }

  Run Finish(const KeyRange& rows) {
    RunBatch();
    pb::RunHead head;
    ToWire(rows, head.mutable_rows());
    for (const Stream& stream : region_.snapshot().streams) {
      if (!stream.rows.Overlaps(rows)) continue;
      head.add_files(stream.identity);
      head.set_greatest_sequence(std::max(head.greatest_sequence(), stream.greatest_sequence));
    }
    head.set_oldest_ms(times_.least);
    head.set_newest_ms(std::max<int64_t>(times_.greatest, -1));
    head.set_marker_ms(facts_.marker_ms);
    head.set_good_from_ms(facts_.good_from_ms);
    head.set_good_through_ms(facts_.good_through_ms);
    return writer_.Finish(std::move(head), facts_.marked_rows);
  }

 private:
  size_t bytes() const {
    return std::max<size_t>(limits_.counts_blocks ? region_.bytes_read() : 1, writer_.held_bytes());
  }

  // The first rows tell how many there can be before a limit is reached.
  void ReserveOnce() {
    if (reserved_ || writer_.size() < 2 * kBatchRows) return;
    writer_.Reserve(std::min(limits_.rows / writer_.size(), limits_.bytes / bytes()) + 1);
    reserved_ = true;
  }

  // Also notes which input each recipe is made from. Those with no column get the key.
  pb::Query ListColumns() {
    pb::Query query;
    std::map<std::tuple<std::string, std::string, bool>, size_t> known;
    const auto input_of = [&](const pb::Column& column, bool time) {
      const auto [entry, added] =
          known.try_emplace({column.family(), column.qualifier(), time}, known.size() + 1);
      if (added) (*query.add_columns() = column).set_time(time);
      return entry->second;
    };
    for (const Recipe& recipe : recipes_) {
      const pb::Column& column = recipe.parts().column();
      inputs_.push_back(recipe.parts().has_column() ? input_of(column, false) : 0);
      if (recipe.kind() == Kind::AGES) inputs_.back() = input_of(column, true);
    }
    return query;
  }

  // The numbers are NULL where the input is.
  void AddNumbers(size_t recipe, const Vector& input, auto number_of) {
    const auto [numbers, valid] = numbers_.WriteNarrow();
    const size_t count = batch_.size();
    for (size_t row = 0; row < count; ++row) numbers[row] = number_of(row);
    std::copy_n(input.valid(), count, valid);
    numbers_.SetScale(0, {INT64_MIN, INT64_MAX});
    writer_.Add(recipe, {&numbers_}, FirstRows(count));
  }

  void AddTimes(size_t recipe, const Vector& input) {
    const int64_t* newest = facts_.newest_ms.data();
    if (recipes_[recipe].kind() == Kind::NEWEST) {
      return AddNumbers(recipe, input, [=](size_t row) { return newest[row]; });
    }
    const int64_t* times =
        recipes_[recipe].kind() == Kind::AGES ? input.narrow()->units : facts_.oldest_ms.data();
    AddNumbers(recipe, input,
               [=](size_t row) { return std::max<int64_t>(newest[row] - times[row], 0); });
  }

  const StreamChoice& region_;
  const Recipes& recipes_;
  const ReadingLimits& limits_;
  std::vector<size_t> inputs_;
  pb::Query query_;
  scan::RowFacts facts_;
  scan::BatchBuilder batch_;
  std::deque<Decoding> decodings_;
  std::vector<Tally> tallies_;
  std::vector<CellLister> listers_;
  Vector numbers_{pb::DECIMAL};
  Bounds times_;
  RunWriter writer_;
  bool reserved_ = false;
};

// Does what a RowScanner does, but a cell at a time, and so for any encoding. It can also fill
// tallies and lists of cells, and list markers.
class CellReader {
 public:
  CellReader(Region& region, Gatherer& to, size_t max_rows, bool lists_markers,
             const scan::ReadOptions& options = {})
      : region_(region),
        snapshot_(region.snapshot()),
        rules_(scan::RulesFor(snapshot_, options)),
        to_(to),
        batch_(to.batch()),
        facts_(*batch_.facts()),
        max_rows_(max_rows),
        lists_markers_(lists_markers) {}

  // Returns the row at which to go on, if it stopped early.
  std::optional<std::string> Read(const KeyRanges& ranges) {
    constexpr size_t kCellsPerQuestion = 256;
    scan::Merger merger(region_, ranges);
    std::string row;
    std::string qualifier;
    size_t family = SIZE_MAX;
    size_t unasked = 0;
    bool full = false;
    for (scan::Run run = merger.Next(); !run.cells.empty(); run = merger.Next()) {
      bool new_row = family == SIZE_MAX || !SameBytes(row, run.cells[0].row);
      Step step = Step::kNewRow;
      if (!new_row && run.family == family) {
        step = SameBytes(qualifier, run.cells[0].qualifier) ? Step::kSameColumn : Step::kNewColumn;
      }
      for (const Cell* cell = run.cells.data();;
           new_row = (step = (++cell)->step) == Step::kNewRow) {
        if (new_row) {
          EndRow();
          if (!full) cell = TakePlainRows(run.family, cell, &run.cells.back());
          if (full || rows_ >= max_rows_) return std::string(cell->row);
        }
        Take(run.family, *cell, step);
        if (cell == &run.cells.back()) break;
      }
      row = run.cells.back().row;
      qualifier = run.cells.back().qualifier;
      family = run.family;
      unasked += run.cells.size();
      if (unasked < kCellsPerQuestion) continue;
      unasked = 0;
      full = to_.Full();
    }
    EndRow();
    return {};
  }

  std::vector<Changes::Marker> markers;
  std::vector<uint64_t> least_sequence;

 private:
  // From a row's first cell, takes the rows that end before `last` for as long as all their cells
  // are plain, which spares them the read rules. Returns the first cell of the next row.
  const Cell* TakePlainRows(size_t family, const Cell* first, const Cell* last) {
    const scan::ReadRules& rules = rules_[family];
    while (rows_ < max_rows_ && !to_.needs_each_cell()) {
      Bounds times;
      uint64_t sequence = UINT64_MAX;
      const Cell* end = first;
      do {
        if (end == last || !rules.Plain(*end) || end->expires_at != kEndOfTime) return first;
        times.Add(end->timestamp);
        sequence = std::min(sequence, end->sequence);
      } while ((++end)->step != Step::kNewRow);
      BeginRow(first->row);
      for (; first != end; ++first) batch_.Add(family, *first);
      oldest_ms_ = times.least;
      newest_ms_ = times.greatest;
      sequence_ = sequence;
      EndRow();
    }
    return first;
  }

  [[gnu::always_inline]] void Take(size_t family, const Cell& cell, Step step) {
    const bool visible = rules_[family].Visible(cell, step);
    if (cell.sequence > snapshot_.read_point || cell.timestamp < 0) return;
    facts_.Meet(cell.row, cell, snapshot_.now_ms);
    if (cell.type == CellType::kPut) {
      oldest_ms_ = std::min(oldest_ms_, cell.timestamp);
    } else if (lists_markers_ && cell.expires_at >= snapshot_.now_ms) {
      if (!begun_) BeginRow(cell.row);
      markers.push_back({static_cast<uint32_t>(rows_ - 1), family, cell.type, cell.timestamp,
                         std::string(cell.qualifier)});
    }
    if (!visible) return;
    if (!begun_) BeginRow(cell.row);
    batch_.Add(family, cell);
    newest_ms_ = std::max(newest_ms_, cell.timestamp);
    sequence_ = std::min(sequence_, cell.sequence);
    for (Gatherer::Tally& tally : to_.tallies()) {
      tally.counts[batch_.size() - 1] += tally.choices[family].Has(cell.qualifier) ? 1 : 0;
    }
    for (CellLister& lister : to_.listers()) lister.Add(cell);
  }

  void BeginRow(std::string_view row) {
    if (batch_.full() || std::ranges::any_of(to_.listers(), &CellLister::full)) to_.RunBatch();
    for (CellLister& lister : to_.listers()) lister.BeginRow(batch_.size());
    for (Gatherer::Tally& tally : to_.tallies()) tally.counts[batch_.size()] = 0;
    batch_.BeginRow(row);
    begun_ = true;
    ++rows_;
  }

  [[gnu::always_inline]] void EndRow() {
    if (std::exchange(begun_, false)) {
      facts_.oldest_ms[batch_.size() - 1] = oldest_ms_;
      facts_.newest_ms[batch_.size() - 1] = newest_ms_;
      if (lists_markers_) least_sequence.push_back(sequence_);
    }
    oldest_ms_ = kEndOfTime;
    newest_ms_ = -1;
    sequence_ = UINT64_MAX;
  }

  Region& region_;
  const Snapshot& snapshot_;
  std::vector<scan::ReadRules> rules_;
  Gatherer& to_;
  scan::BatchBuilder& batch_;
  scan::RowFacts& facts_;
  size_t max_rows_;
  bool lists_markers_;
  size_t rows_ = 0;

  // Of the current row.
  bool begun_ = false;
  int64_t oldest_ms_ = kEndOfTime;
  int64_t newest_ms_ = -1;
  uint64_t sequence_ = UINT64_MAX;
};

}  // namespace

Run ReadRun(Region& region, const Streams& streams, const KeyRange& range, const Recipes& recipes,
            const ReadingLimits& limits, BlocksRead& read) {
  StreamChoice files(region, streams, StreamChoice::Ttl::kIgnored, read);
  Gatherer gatherer(files, recipes, limits);
  const KeyRanges ranges = {range};
  const bool by_row =
      !gatherer.needs_each_cell() && scan::RowScanner::Reads(files.snapshot(), gatherer.batch());
  const std::optional<std::string> resume =
      by_row ? scan::RowScanner(files, {}, gatherer, limits.rows).Scan(ranges)
             : CellReader(files, gatherer, limits.rows, false).Read(ranges);
  return gatherer.Finish({range.start, resume.value_or(range.stop)});
}

Changes ReadChanges(Region& region, const Streams& streams, const KeyRange& range,
                    int64_t time_to_ms, const Recipes& recipes, const ReadingLimits& limits,
                    BlocksRead& read) {
  StreamChoice changed(region, streams, StreamChoice::Ttl::kIgnored, read);
  Gatherer gatherer(changed, recipes, limits);
  CellReader reader(changed, gatherer, limits.rows, true, {.time_to_ms = time_to_ms});
  const std::optional<std::string> resume = reader.Read({range});
  return {gatherer.Finish({range.start, resume.value_or(range.stop)}), std::move(reader.markers),
          std::move(reader.least_sequence)};
}

std::optional<Run> ReadAsSeen(Region& region, const KeyRanges& rows,
                              const scan::ReadOptions& options, const Recipes& recipes,
                              Deadline end, BlocksRead& read) {
  Streams streams(region.snapshot().streams.size());
  std::iota(streams.begin(), streams.end(), 0);
  StreamChoice all(region, streams, StreamChoice::Ttl::kApplied, read);
  const ReadingLimits limits{rows.size() + 1, MaxRunBytes(), end, false};
  Gatherer gatherer(all, recipes, limits);
  const scan::ReadOptions newest{options.time_from_ms, options.time_to_ms};
  if (CellReader(all, gatherer, limits.rows, false, newest).Read(rows)) return {};
  return gatherer.Finish({});
}

}  // namespace harrow::cache
