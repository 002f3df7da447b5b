// The keys that one side of a join has found, as a condition on the scan of its other side.
#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "full/bridge.h"

namespace harrow::full {

class FoundKeys : public KeySet {
 public:
  // `table_rows` is about how many rows the scanned table has.
  FoundKeys(uint64_t table_rows, bool nulls_match)
      : table_rows_(table_rows), nulls_match_(nulls_match) {}

  void Add(const Lane& keys, size_t rows) override;

  // A condition that all rows pass whose value is one of the keys. Nothing if it would not pay.
  // `narrows` is asked whether a short IN of that kind gives key ranges, or uses an index.
  std::optional<Syntax> Condition(const Syntax& value,
                                  const std::function<bool(const Syntax&)>& narrows);

 private:
  void GiveUp();
  void SortNumbers();

  uint64_t table_rows_;
  bool nulls_match_;
  std::mutex mutex_;  // Guards all below.
  bool given_up_ = false;
  Shape shape_;
  std::vector<int64_t> numbers_;  // Whole ones. They may repeat.
  std::set<std::string> others_;  // As text.
  size_t other_bytes_ = 0;
};

}  // namespace harrow::full
