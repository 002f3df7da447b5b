// INSERT, CREATE TABLE ... AS and UPDATE. Each has two phases, since a page that is read can run
// twice: first it works out and stages every row, and then it writes those fixed values.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "client/fan_out.h"
#include "column/result.h"
#include "full/bridge.h"

namespace harrow::write {

// What a statement runs with.
struct Context {
  Cluster& cluster;
  std::unique_ptr<full::Engine>& duckdb;
  const client::ReadOptions& options;
  client::Stats& stats;
  // Is told what is about to be changed, and throws to prevent it.
  std::function<void(const std::string&)> confirm;
  std::function<void(const std::string&)> way;  // As in LoadWatch.
};

// Each has run on return, and gives how many rows it has written.
std::unique_ptr<ResultStream> Run(const std::string& sql, const std::vector<Value>& parameters,
                                  const Context& context);
// Finishes the statement that has left that file.
std::unique_ptr<ResultStream> Resume(const std::string& path, const Context& context);

}  // namespace harrow::write
