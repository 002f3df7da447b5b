#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "base/progress.h"
#include "base/retry.h"
#include "harrow/sql.h"
#include "host/cluster.h"

namespace harrow::client {

// All that governs one request.
struct ReadOptions : ReadSettings, QueryOptions {
  Deadline deadline = {};
  ProgressWatch watch = {};

  // The defaults, with a deadline.
  static ReadOptions Until(Deadline deadline) { return {{}, {}, deadline}; }

  pb::Path wire_path() const { return static_cast<pb::Path>(path); }  // They have one order.
  int64_t time_from_ms() const { return time_range ? time_range->first : 0; }
  int64_t time_to_ms() const { return time_range ? time_range->second : kEndOfTime; }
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
  uint64_t rows_cached = 0;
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

  void AddCounts(const Stats& other);  // All but the servers and the words.
  void Add(const Stats& other);        // With the servers and the notes.
};

// Gives the request the options.
pb::Request StampedRequest(pb::Request request, const ReadOptions& options);

enum class PageOrder {
  kAny,     // One at a time, as they come.
  kByKey,   // One at a time, in key order.
  kAtOnce,  // As they come, on several threads at once.
};

// Gives `accept` each page of a PageStream, until it returns false.
void FanOut(Table& table, pb::Request request, const KeyRanges& ranges, PageOrder order,
            const ReadOptions& options, Stats& stats,
            const std::function<bool(const pb::Reply&)>& accept);

}  // namespace harrow::client
