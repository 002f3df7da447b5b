// From blocks to segments. The rows are those that a scan of all time sees in a family with no TTL:
// each query applies its own times later.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/retry.h"
#include "cache/run.h"
#include "cache/stream_choice.h"
#include "scan/read_rules.h"

namespace harrow::cache {

// A reading stops at the next row after any of these is reached. Its run then ends there.
struct ReadingLimits {
  size_t rows = SIZE_MAX;
  size_t bytes = SIZE_MAX;  // Of blocks; or of the segments while they are made.
  Deadline end = {};
  bool counts_blocks = true;  // Scattered rows are a small part of theirs.
};

// What the streams that a run was not made from hold in its range.
struct Changes {
  struct Marker {
    uint32_t row;
    size_t family;
    CellType type;
    int64_t time_ms;
    std::string qualifier;
  };

  // Unlike other runs, it has rows with only markers. Their NEWEST is -1.
  Run rows;
  std::vector<Marker> markers;           // In order.
  std::vector<uint64_t> least_sequence;  // For each row.
};

// The streams must be files that the snapshot sees whole.
Run ReadRun(Region& region, const Streams& streams, const KeyRange& range, const Recipes& recipes,
            const ReadingLimits& limits, BlocksRead& read);

// It leaves out the puts from `time_to_ms` on.
Changes ReadChanges(Region& region, const Streams& streams, const KeyRange& range,
                    int64_t time_to_ms, const Recipes& recipes, const ReadingLimits& limits,
                    BlocksRead& read);

// Unlike those, it gives rows just as one query sees them, in all the streams. Nothing if they take
// too much memory, or the time is up.
std::optional<Run> ReadAsSeen(Region& region, const KeyRanges& rows,
                              const scan::ReadOptions& options, const Recipes& recipes,
                              Deadline end, BlocksRead& read);

}  // namespace harrow::cache
