#pragma once

#include <optional>

#include "cache/block_reading.h"
#include "cache/weaver.h"

namespace harrow::cache {

struct FillPolicy {
  enum class When {
    kNever,
    kIfWorthwhile,
    kAlways,  // To fill is the request's only purpose.
  };

  When when = When::kIfWorthwhile;
  size_t run_rows = 256 << 10;
  size_t run_bytes = 48 << 20;  // Of blocks. It bounds the memory that a run takes, too.
};

// Finds the run that holds a scan's next rows, and makes whatever the store lacks of it.
class RunSource {
 public:
  // The weaver says which segments are needed.
  RunSource(Region& region, SegmentStore& store, const Weaver& weaver, const TimeWindow& window,
            const FillPolicy& policy, Deadline end);

  enum class Way {
    kBlocks,
    kSegments,  // As far as any changes were read, and then blocks.
    kNoRows,    // The query's times leave none.
  };

  // The first of some rows, and how to read them.
  struct Part {
    KeyRange rows;
    Way way = Way::kBlocks;
    std::optional<Run> run = {};
    std::optional<Changes> changes = {};
    bool from_blocks = false;  // Some of the run has just been read from blocks.
    bool lacked_room = false;
  };

  // The part that it gave before must have been destroyed.
  Part Next(const KeyRange& rest);

  // The same, but it only finds the run, as it is. The policy must be never to fill.
  Part NextAsKept(const KeyRange& rest);

  // The streams that may have such rows, and that the run is not made of.
  Streams ChangesTo(const Run& run, const KeyRange& rows) const {
    return StreamsIn(rows, run.head(), false);
  }

  uint64_t blocks_read() const { return read_.blocks; }

 private:
  enum class Fitness { kGood, kOutdated, kNotNow };

  Fitness Judge(const pb::RunHead& head) const;
  void Locate(Part& part);
  bool MayFill(const KeyRange& rows, Part& part);
  bool CoversMuchOf(Run& run, const KeyRange& rows) const;
  void Make(Part& part, const std::string& stop, Recipes recipes);
  void TakeInNewFiles(Part& part);
  bool Complete(Part& part, const Recipes& needed);
  Way Prepare(Part& part);
  Way Replace(Part& part);
  Streams StreamsIn(const KeyRange& rows, const pb::RunHead& beyond, bool only_settled) const;
  Recipes LikelyNeeded(const KeyRange& rows, const pb::RunHead& beyond) const;
  ReadingLimits LimitsOfChanges(const Run& run) const;

  Region& region_;
  const Snapshot& snapshot_;
  SegmentStore& store_;
  const Weaver& weaver_;
  const TimeWindow& window_;
  FillPolicy policy_;
  Deadline end_;
  Recipes wanted_;
  std::vector<std::string> names_in_use_;
  BlocksRead read_;
  bool met_large_run_ = false;

  // Of the current run.
  bool worth_keeping_ = true;
  Recipes to_keep_;
};

}  // namespace harrow::cache
