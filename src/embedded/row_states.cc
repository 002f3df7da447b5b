#include "embedded/row_states.h"

#include "base/arena.h"
#include "scan/scanner.h"

namespace harrow::embedded {
namespace {

// A scan::CellSink for the rows of some changes.
class StateFinder {
 public:
  StateFinder(const Snapshot& snapshot, std::span<const RowChange> changes)
      : snapshot_(snapshot), changes_(changes), states_(changes.size(), RowState::kOther) {}

  void BeginRow(std::string_view row) {
    EndRow();
    while (changes_[at_].row < row) ++at_;
  }

  void Add(size_t family, const Cell& cell) {
    row_.push_back({snapshot_.families[family].name,
                    {{}, bytes_.Copy(cell.qualifier), bytes_.Copy(cell.value), cell.timestamp}});
  }

  void AddRows(size_t family, std::span<const Cell> cells, size_t) {
    scan::AddEach(family, cells, *this);
  }

  static bool Full() { return false; }

  std::vector<RowState> Finish() {
    EndRow();
    return std::move(states_);
  }

 private:
  void EndRow() {
    if (row_.empty()) return;
    if (HoldsCells(row_, changes_[at_].read)) {
      states_[at_] = RowState::kAsRead;
    } else if (HoldsCells(row_, changes_[at_].written)) {
      states_[at_] = RowState::kAsWritten;
    }
    row_.clear();
    bytes_.Clear();
  }

  const Snapshot& snapshot_;
  std::span<const RowChange> changes_;
  std::vector<RowState> states_;
  size_t at_ = 0;
  std::vector<Mutation> row_;
  Arena bytes_;
};

}  // namespace

std::vector<RowState> StatesOf(Region& table, std::span<const RowChange> changes) {
  std::vector<KeyRange> rows;
  rows.reserve(changes.size());
  for (const RowChange& change : changes) rows.push_back(KeyRange::Row(change.row));
  StateFinder finder(table.snapshot(), changes);
  if (!rows.empty()) scan::Scanner(table, scan::ReadOptions()).Scan(Unite(std::move(rows)), finder);
  return finder.Finish();
}

std::vector<ChangeOutcome> OutcomesOf(std::span<const RowChange> changes,
                                      std::span<const RowState> states, bool maybe_made,
                                      std::span<const Mutation> accepted) {
  using enum ChangeOutcome;
  std::vector<ChangeOutcome> outcomes;
  for (size_t i = 0; i < changes.size(); ++i) {
    if (states[i] == RowState::kAsRead) {
      const bool kept = std::ranges::binary_search(accepted, changes[i].row, {},
                                                   [](const Mutation& it) { return it.cell.row; });
      outcomes.push_back(kept ? kMade : kRejected);
    } else {
      outcomes.push_back(maybe_made && states[i] == RowState::kAsWritten ? kMade : kConflict);
    }
  }
  return outcomes;
}

}  // namespace harrow::embedded
