// A scan that takes its rows from the column cache where it can, and from blocks where it must.
// docs/architecture.md says how the cache works.
#pragma once

#include "cache/row_taker.h"
#include "cache/run_source.h"

namespace harrow::cache {

class CachedScan {
 public:
  // The region must have a cache.
  CachedScan(Region& region, const scan::ReadOptions& options, const Recipes& wanted,
             const FillPolicy& policy, Deadline end);

  Weaver& weaver() { return weaver_; }

  // Call one of these, once. Each returns the row at which to go on if it stopped early, always
  // after some progress.
  std::optional<std::string> Scan(const KeyRanges& ranges, RowTaker& to);
  std::optional<std::string> Fill(const KeyRanges& ranges);

  // Those for segments and changes, and not those that the taker has read.
  uint64_t blocks_read() const { return source_.blocks_read(); }

  // After Fill(): the rows of the runs that it has met, and whether the store now has them all.
  uint64_t rows_met() const { return rows_met_; }
  bool all_kept() const { return all_kept_; }

 private:
  void Weave(RunSource::Part& part);
  bool Offer(std::string_view start, Rows rows, bool was_cached);
  void LeaveToBlocks(KeyRange rows);
  void ReadBlocks();
  bool GoesOnAt(std::string_view row);

  TimeWindow window_;
  Weaver weaver_;
  RunSource source_;
  Deadline end_;
  Deadline grace_{Clock::duration()};  // Until then it makes use of a run that it has just read.
  RowTaker* to_ = nullptr;
  std::string start_;
  KeyRanges for_blocks_;  // Not yet read.
  std::optional<std::string> resume_;
  uint64_t rows_met_ = 0;
  bool all_kept_ = true;
};

}  // namespace harrow::cache
