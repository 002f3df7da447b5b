#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <map>
#include <span>

#include "host/table_reader.h"

namespace harrow::hbase {

// Calls `work` with the position of each region: in turn for those of one server, and side by side
// for different servers. It waits for all, and then throws a failure if there was one.
inline void OnEachServer(std::span<const Shard> regions, const std::function<void(size_t)>& work) {
  constexpr size_t kMaxThreads = 16;
  std::map<std::string, size_t> numbers;
  std::vector<std::vector<size_t>> shares;
  for (size_t at = 0; at < regions.size(); ++at) {
    const size_t share = numbers.emplace(regions[at].server, numbers.size()).first->second;
    if (share % kMaxThreads == shares.size()) shares.emplace_back();
    shares[share % kMaxThreads].push_back(at);
  }
  const auto run = [&](size_t share) { std::ranges::for_each(shares[share], work); };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < shares.size(); ++i) {
    others.push_back(std::async(std::launch::async, run, i));
  }
  if (!shares.empty()) run(0);
  for (std::future<void>& done : others) done.get();
}

}  // namespace harrow::hbase
