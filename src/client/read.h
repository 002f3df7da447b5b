// The two ways to read a table: SQL, and its cells.
#pragma once

#include <memory>

#include "client/fan_out.h"
#include "column/result.h"
#include "sql/planner.h"

namespace harrow::client {

// Is shown each page, perhaps on several threads at once.
using PageWatch = std::function<void(const pb::Reply&)>;

// Neither of these reads anything until its first batch is asked for. The options and the stats
// must outlive the result.
std::unique_ptr<ResultStream> RunPlan(std::shared_ptr<Table> table, sql::Plan plan,
                                      const ReadOptions& options, Stats& stats,
                                      PageWatch watch = {});

// Gives the newest visible cell of each column, for up to `max_rows` rows, in order. Its fields
// are row, family, qualifier, timestamp and value.
std::unique_ptr<ResultStream> ScanCells(std::shared_ptr<Table> table, const KeyRange& range,
                                        uint64_t max_rows, const ReadOptions& options,
                                        Stats& stats);

// What a statement says of the bad cells that it has skipped.
std::string BadCellsNote(uint64_t count);

// Whether the request returns anything.
bool HasRows(Table& table, const ReadOptions& options, pb::Request request = {});

}  // namespace harrow::client
