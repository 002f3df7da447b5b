#pragma once

#include "base/sorter.h"
#include "load/staged_file.h"
#include "write/destination.h"

namespace harrow::write {

// Rows that are to be added to a table: encoded as they come, and given back in key order.
class NewRows {
 public:
  // `clears` has each NULL remove the cell that an older row of that key has.
  NewRows(Destination& destination, std::string family, bool clears)
      : destination_(destination),
        family_(std::move(family)),
        clears_(clears),
        has_key_(destination.HasKey()) {}

  // These two throw kInvalid, naming the row.
  void Add(std::span<const TypedValue> values);
  // `batch` is the result's first.
  void AddAll(ResultStream& result, std::optional<ResultBatch> batch);

  uint64_t count() const { return count_; }

  // Throws kInvalid on a key that is repeated.
  void ForEach(const std::function<void(RowMutations)>& visit);

 private:
  Destination& destination_;
  std::string family_;  // For the cell of a row that has no other.
  bool clears_;
  bool has_key_;
  load::MadeUpKeys made_up_keys_;
  Sorter sorter_;
  std::string record_;
  uint64_t count_ = 0;
};

}  // namespace harrow::write
