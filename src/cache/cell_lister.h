#pragma once

#include <string>

#include "base/byte_reader.h"
#include "base/cell.h"
#include "cache/recipe.h"

namespace harrow::cache {

// Makes the batches of a segment of QUALIFIERS or CELL_VALUES.
class CellLister {
 public:
  explicit CellLister(const Recipe& recipe) : of_values_(recipe.kind() == Kind::CELL_VALUES) {}

  // Rows count from 0 in each batch.
  void BeginRow(size_t row) {
    if (row == 0) bytes_.clear();
    starts_[row_ = row] = bytes_.size();
    outcomes_[row] = Outcome::kValue;
  }

  [[gnu::always_inline]] void Add(const Cell& cell) {
    if (outcomes_[row_] == Outcome::kRefused) return;
    AppendDelimited(bytes_, of_values_ ? cell.value : cell.qualifier);
    if (bytes_.size() - starts_[row_] <= kMaxListBytes) return;
    bytes_.resize(starts_[row_]);
    outcomes_[row_] = Outcome::kRefused;
  }

  bool full() const { return bytes_.size() > 2 * kMaxListBytes; }

  // Valid until the next batch begins.
  DecodedColumn EndBatch(size_t rows) {
    const auto [lists, valid] = lists_.Write<std::string_view>();
    for (size_t row = 0; row < rows; ++row) {
      const size_t end = row + 1 < rows ? starts_[row + 1] : bytes_.size();
      lists[row] = std::string_view(bytes_).substr(starts_[row], end - starts_[row]);
      valid[row] = outcomes_[row] == Outcome::kValue;
    }
    return {&lists_, outcomes_.data()};
  }

 private:
  // A wider row has blocks to itself, so to read it from them wastes nothing.
  static constexpr size_t kMaxListBytes = 256 << 10;

  bool of_values_;
  std::string bytes_;
  size_t row_ = 0;
  PerRow<size_t> starts_{};
  PerRow<Outcome> outcomes_{};
  Vector lists_{pb::TEXT};
};

}  // namespace harrow::cache
