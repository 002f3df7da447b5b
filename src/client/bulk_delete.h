// Counting cells, and deleting them, where they lie.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/read.h"
#include "client/result_sink.h"
#include "sql/parser.h"

namespace harrow::client {

struct BulkTarget {
  std::string table;
  KeyRange range = {};
  std::optional<sql::Syntax> where = {};
  std::vector<std::string> columns = {};  // Each is family or family:qualifier. None: whole rows.
};

// kDryRun counts what kDelete would. With a time range those two take each version within it;
// otherwise a cell stands for all of its column's versions.
enum class BulkMode { kCount, kDryRun, kDelete };

// The result is one row: how many rows and cells.
void BulkDelete(Cluster& cluster, const BulkTarget& target, BulkMode mode,
                const ReadOptions& options, Stats& stats, ResultSink& sink);

}  // namespace harrow::client
