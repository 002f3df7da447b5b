#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/retry.h"
#include "host/peers.h"

namespace harrow::walk {

// Looks up many key ranges of a table, batched by server, and follows them wherever they move.
// Each stretch of keys has one cursor, which only a page that starts there can advance. So no row
// is missed and none is read twice.
class Fetcher {
 public:
  using Items = std::span<const std::string_view>;
  using Emit = std::function<void(std::string_view row, Items items)>;

  struct Job {
    const pb::Walk::Read& read;
    KeyRanges ranges;
    // Takes the items out of a page, in key order. They and their rows must last until the
    // next page is parsed.
    std::function<void(const pb::Reply&, const Emit&)> parse;
    // Gets all the items of one range, if it has any. `cut` says that there were more than
    // max_items. The ranges come in no set order. Returns false to end the job.
    std::function<bool(size_t range, Items, bool cut)> visit;
    uint64_t max_items = UINT64_MAX;
  };

  // `walk` is the request that has the walk. Adds what it does to `account`.
  Fetcher(Peers& peers, const pb::Request& walk, Deadline deadline, pb::Walked& account)
      : peers_(peers), walk_(walk), deadline_(deadline), account_(account) {}

  void Fetch(const Job& job) const;

 private:
  class Run;

  Peers& peers_;
  const pb::Request& walk_;
  Deadline deadline_;
  pb::Walked& account_;
};

}  // namespace harrow::walk
