#pragma once

#include <chrono>

#include "base/retry.h"
#include "harrow.pb.h"
#include "host/region.h"
#include "plugin/handler.h"

namespace harrow {

// A page ends at the first row after either is used up, so that no call holds a server for long.
struct PageBudget {
  std::chrono::milliseconds time{1000};
  size_t bytes = 8 << 20;
  const std::atomic<bool>* hurry = nullptr;  // Once it is set, the time is up.

  Deadline Start() const {
    Deadline end(time);
    end.StopWhen(hurry);
    return end;
  }
};

// Runs one page of a request. The reply covers a start of the request's ranges, or all of them.
// Throws Error. A handler comes from `plugin` or, with none, from those loaded into this process.
pb::Reply Serve(const pb::Request& request, Region& region, PageBudget budget = {},
                plugin::Provider* plugin = nullptr);

// Runs a request that has a method or a walk, which are not cut into pages.
pb::Reply ServeWhole(const pb::Request& request, RegionSource& source);

}  // namespace harrow
