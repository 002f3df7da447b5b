// What `harrow cache` does. No table stands for all that have a cache which this user may see.
#pragma once

#include "client/fan_out.h"
#include "client/result_sink.h"

namespace harrow::admin {

void ShowCache(TableReader& cluster, const std::string& table, client::ResultSink& sink);
void ClearCache(TableReader& cluster, const std::string& table, client::ResultSink& sink);

// No columns stand for all.
void WarmCache(Table& table, const std::vector<std::string>& columns,
               const client::ReadOptions& options, client::Stats& stats, client::ResultSink& sink);

// For walks that follow the qualifiers of that family.
void WarmEdges(Table& table, const std::string& family, const client::ReadOptions& options,
               client::Stats& stats, client::ResultSink& sink);

}  // namespace harrow::admin
