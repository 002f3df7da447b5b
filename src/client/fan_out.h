#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "base/progress.h"
#include "base/retry.h"
#include "host/cluster.h"

namespace harrow::client {

struct ReadOptions {
  int parallel = 0;  // Calls in flight. 0: as many as the servers should be given.
  Deadline deadline;
  pb::Path path = pb::AUTO;
  bool has_time_range = false;
  int64_t time_from_ms = 0;
  int64_t time_to_ms = kEndOfTime;
  uint64_t page_rows = 0;                 // 0: pages end only at the servers' own limits.
  size_t memory_bytes = size_t{1} << 30;  // For pages in flight, groups and rows to sort.
  bool use_index = true;

  // Only a SELECT heeds these.
  bool skip_bad_cells = false;
  uint32_t batch_rows = 0;  // 0: as many as fit.

  ProgressWatch watch = {};
};

// How a read went.
struct Stats {
  // Of the pages that were accepted.
  struct Server {
    uint64_t pages = 0;
    uint64_t rows_read = 0;
    uint64_t blocks_read = 0;
    uint64_t returned = 0;  // Rows or groups.
    Clock::duration time{};
  };

  std::map<std::string, Server> servers;
  std::map<pb::Path, uint64_t> paths;  // Pages accepted.
  uint64_t rows_read = 0;
  uint64_t blocks_read = 0;
  uint64_t client_calls = 0;
  uint64_t server_calls = 0;  // Those that a server made for a walk.
  uint64_t retries = 0;
  uint64_t lost_calls = 0;  // Retried, though they may have run.
  uint64_t bytes_received = 0;
  uint64_t bytes_spilled = 0;
  uint64_t bad_cells = 0;
  uint64_t index_look_ups = 0;  // Those whose hits took the place of a scan.
  uint64_t index_hits = 0;
  std::string index_choice;     // Of the last plan, in words.
  bool cut = false;             // A walk has met one of its caps.
  std::set<std::string> notes;  // What the user should know about the answer.
};

// Gives the request the options.
pb::Request StampedRequest(pb::Request request, const ReadOptions& options);

enum class PageOrder {
  kAny,     // One at a time, as they come.
  kByKey,   // One at a time, in key order.
  kAtOnce,  // As they come, on several threads at once.
};

// Runs a request over `ranges`, in parallel pages, until what the pages cover tiles the ranges:
// no row is missed and none is counted twice, whatever splits, merges or moves meanwhile.
// `accept` returns false to stop early.
void FanOut(Table& table, pb::Request request, const KeyRanges& ranges, PageOrder order,
            const ReadOptions& options, Stats& stats,
            const std::function<bool(const pb::Reply&)>& accept);

}  // namespace harrow::client
