// From a file to a table.
#pragma once

#include "base/retry.h"
#include "host/cluster.h"
#include "load/staged_edges.h"
#include "load/staged_file.h"

namespace harrow::load {

struct Loading {
  std::string table;
  InputFile file = {};
  Deadline deadline = {};
  // Is told what would be removed, and throws to prevent it.
  std::function<void(const std::string&)> confirm = {};
  std::function<void(const std::string&)> way = {};  // As in LoadWatch.

  bool append() const { return file.mode == FileOptions::Mode::kAppend; }
  bool replace() const { return file.mode == FileOptions::Mode::kReplace; }
};

// Each returns how many it has loaded.
uint64_t LoadRows(Cluster& cluster, const Loading& loading, const RowLayout& layout);
uint64_t LoadEdges(Cluster& cluster, const Loading& loading, const EdgeLayout& columns);

}  // namespace harrow::load
