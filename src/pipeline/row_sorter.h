#pragma once

#include <span>
#include <vector>

#include "base/sort_key.h"
#include "base/sorter.h"
#include "column/vector.h"
#include "functions/census.h"

namespace harrow::pipeline {

// Sorts rows of vectors. A record's data is the row's values.
class RowSorter {
 public:
  struct Key {
    size_t column;
    SortOrder order;
    // Present for text with no type, of which the sorter then takes a census.
    std::optional<bool> numbers_by_value = {};
  };

  // If it is `stable`, equal rows stay in the order that they came. Only the first `wanted` rows
  // are sure to be kept.
  RowSorter(std::vector<Key> keys, bool stable, size_t memory_bytes, uint64_t wanted)
      : keys_(std::move(keys)),
        censuses_(keys_.size()),
        stable_(stable),
        sorter_(memory_bytes, wanted) {}

  // Keeps the first `kept` columns.
  void Add(Columns columns, size_t kept, Rows rows);

  // Reads the rows in order, after the last Add(). Of rows with equal keys it gives one.
  class Reader {
   public:
    explicit Reader(RowSorter& rows)
        : records_(std::array{&rows.sorter_}), all_differ_(rows.stable_) {}

    // Fills the first rows of `out`, at most `wanted`, which are valid until the next call. Returns
    // how many, or 0 at the end.
    size_t Read(uint64_t wanted, std::span<Vector> out);

   private:
    Sorter::Reader records_;
    bool all_differ_;
    std::optional<std::string> last_key_;
    Arena text_;
  };

  const Sorter& sorter() const { return sorter_; }

  // One for each key, of every row that was added, kept or not.
  const std::vector<functions::Census>& censuses() const { return censuses_; }

 private:
  void AppendKey(size_t i, const ValueView& value);
  bool IsLate(const Narrow& first_key, int64_t units) const;

  std::vector<Key> keys_;
  std::vector<functions::Census> censuses_;
  bool stable_;
  Sorter sorter_;
  uint64_t count_ = 0;
  std::string key_;
  std::string data_;
  std::optional<Decimal> cutoff_;  // A row whose first key is this or later is not wanted.
};

}  // namespace harrow::pipeline
