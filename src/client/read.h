// The two ways to read a table: SQL, and its cells.
#pragma once

#include <memory>

#include "client/fan_out.h"
#include "column/result.h"
#include "sql/planner.h"

namespace harrow::client {

// Neither of these reads anything until its first batch is asked for. The options and the stats
// must outlive the result.
std::unique_ptr<ResultStream> RunPlan(std::shared_ptr<Table> table, sql::Plan plan,
                                      const ReadOptions& options, Stats& stats);

// Gives the newest visible cell of each column, for up to `max_rows` rows, in order. Its fields
// are row, family, qualifier, timestamp and value.
std::unique_ptr<ResultStream> ScanCells(std::shared_ptr<Table> table, const KeyRange& range,
                                        uint64_t max_rows, const ReadOptions& options,
                                        Stats& stats);

// Whether the request returns anything.
bool HasRows(Table& table, const ReadOptions& options, pb::Request request = {});

}  // namespace harrow::client
