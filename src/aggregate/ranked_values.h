#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "aggregate/group_keys.h"
#include "aggregate/grouping.h"
#include "aggregate/merge_budget.h"
#include "aggregate/percentile.h"
#include "aggregate/selection.h"
#include "base/sorter.h"

namespace harrow::aggregate {

// Gathers the value list of some percentiles, and works them out. It holds doubles, and exact
// numbers of one scale, as 64-bit integers among which it can select. Any other values, and all
// that pass the budget, go to a sorter:
//
//   record    key                      data
//   count     the group's sort key, 0  VLong how many values, the group's key
//   value     the same, 1, its own     VLong times, the value
class RankedValues {
 public:
  // Takes a group's encoded key, and a result for each percentile.
  using Visit = std::function<void(std::string_view key, std::span<const ValueView> results)>;

  // It is one member of the budget. That and the grouping must outlive it.
  RankedValues(const pb::Query& query, const Grouping& grouping, MergeBudget& budget);
  RankedValues(const RankedValues&) = delete;
  RankedValues& operator=(const RankedValues&) = delete;
  ~RankedValues() { budget_.Resize(counted_bytes_, 0); }

  // Safe from several threads.
  void Add(std::string_view batches);

  // Once, after the last Add(). It visits each group that has a value.
  void Finish(const Visit& visit);

  uint64_t spilled_bytes() const { return sorter_.spilled_bytes(); }

 private:
  bool Hold(const Vector& values, const Narrow& times, Groups groups);
  bool Rescale(int scale);
  ValueView ValueOf(int64_t number) const;
  void Sort(uint32_t group, const ValueView& value, uint64_t times);
  void Drain();
  void FinishHeld(const Visit& visit);
  void FinishSorted(const Visit& visit);

  const Grouping& grouping_;
  MergeBudget& budget_;
  pb::Type type_;
  std::vector<Percentile> percentiles_;

  std::mutex mutex_;  // Guards all below.
  std::optional<GroupKeys> keys_{std::in_place};
  LargeVector<uint64_t> counts_;  // Of each group's values, held or sorted.
  LargeVector<Tally> held_;
  int scale_ = 0;
  Int128 magnitude_ = 0;  // No exact number that is held is further from 0.
  size_t counted_bytes_ = 0;
  Sorter sorter_{budget_.sorter_bytes()};
  bool any_sorted_ = false;
  std::string key_;
  std::string data_;
};

}  // namespace harrow::aggregate
