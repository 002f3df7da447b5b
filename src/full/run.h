#pragma once

#include <atomic>
#include <mutex>

#include "client/fan_out.h"
#include "full/fold_states.h"
#include "full/lessons.h"

namespace harrow::full {

// What all parts of Harrow's side of one statement share, from several threads.
struct Run {
  Run(const client::ReadOptions& given, client::Stats& counts) : options(given), stats(counts) {}

  // Of --memory, DuckDB has half. Each of these two kinds has a quarter.
  size_t scan_bytes() const { return options.memory_bytes / 4; }
  size_t fold_bytes() const { return options.memory_bytes / 4; }

  void Count(const client::Stats& more) {
    const std::lock_guard lock(mutex);
    stats.Add(more);
  }

  // For values that an aggregate keeps. Throws kInvalid, with nothing held, if there is no room.
  void Hold(size_t bytes) {
    if (held_by_folds.fetch_add(bytes) + bytes <= fold_bytes()) return;
    held_by_folds -= bytes;
    Fail(Code::kInvalid,
         "the values that an aggregate keeps over a join, a subquery or a window pass a quarter of "
         "--memory; raise that, or group each table before it is joined");
  }

  const client::ReadOptions& options;
  Lessons lessons;
  std::atomic<uint64_t> bad_cells = 0;  // Those that this run has skipped.
  std::atomic<bool> bad_value = false;  // It has failed on one, which it may not have needed.
  std::atomic<size_t> held_by_folds = 0;
  FoldStates fold_states;  // They give back what they hold, so they must go before that count does.

  std::mutex mutex;  // Guards the stats.
  client::Stats& stats;
};

}  // namespace harrow::full
