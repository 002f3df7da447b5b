// EXPLAIN: a row for each step, which says where it runs.
#pragma once

#include "client/fan_out.h"
#include "client/result_sink.h"
#include "sql/steps.h"

namespace harrow::client {

void BeginExplanation(ResultSink& sink);

// The steps of reading one table. `plan` has been made from `select`. To learn the path, it reads
// at most one row on each server. `more` are steps that follow its filter.
void ExplainRead(Table& table, const sql::Statement& select, const sql::Plan& plan,
                 const ReadOptions& options, Stats& stats, ResultSink& sink,
                 const sql::Steps& more = {});

// What EXPLAIN ANALYZE adds. `run` has the counts of the statement alone.
void ExplainRun(const Stats& run, uint64_t rows, Clock::duration time, const ReadOptions& options,
                ResultSink& sink);

}  // namespace harrow::client
