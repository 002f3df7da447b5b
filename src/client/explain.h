#pragma once

#include "client/read.h"
#include "client/result_sink.h"

namespace harrow::client {

// Gives a row for each step. To learn the path, it reads at most one row on each server. With
// `analyze` it runs the plan instead, and adds what each server did.
void Explain(const std::shared_ptr<Table>& opened, const sql::Plan& plan, bool analyze,
             const ReadOptions& options, Stats& stats, ResultSink& sink);

}  // namespace harrow::client
