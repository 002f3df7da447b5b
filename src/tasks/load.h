// From a file to a table.
#pragma once

#include "base/retry.h"
#include "io/staged_edges.h"
#include "io/staged_file.h"

namespace harrow::tasks {

struct Loading {
  std::string table;
  io::FileOptions file = {};
  bool append = false;
  bool replace = false;
  Deadline deadline = {};
  // Is told what would be removed, and throws to prevent it.
  std::function<void(const std::string&)> confirm = {};
};

// Each returns how many it has loaded.
uint64_t LoadRows(Cluster& cluster, const Loading& loading, io::StagingOptions staging);
uint64_t LoadEdges(Cluster& cluster, const Loading& loading, const io::EdgeColumns& columns);

}  // namespace harrow::tasks
