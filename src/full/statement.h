// Any statement: Harrow's own planner takes what it covers, and DuckDB the rest.
#pragma once

#include <functional>

#include "client/read.h"
#include "full/bridge.h"

namespace harrow::full {

class AnyStatement {
 public:
  // Throws what is wrong with it, as far as that can be seen without DuckDB or the tables.
  AnyStatement(std::string text, std::vector<Value> parameters);

  // Null unless Harrow's own parser has read it.
  const sql::Statement* parsed() const { return parsed_ ? &*parsed_ : nullptr; }

  // As client::RunStatement(). `engine` is started if it is null and DuckDB is needed; it must
  // outlive the result.
  std::unique_ptr<ResultStream> Run(Cluster& cluster, std::unique_ptr<Engine>& engine,
                                    const client::ReadOptions& options, client::Stats& stats);

  // The fields of its result, as far as they are known without running it. None for a write.
  std::vector<ResultField> Describe(Cluster& cluster, std::unique_ptr<Engine>& engine,
                                    const client::ReadOptions& options);

 private:
  // Null if DuckDB must run it, which is then started.
  std::unique_ptr<ResultStream> RunOwn(Cluster& cluster, std::unique_ptr<Engine>& engine,
                                       const client::ReadOptions& options, client::Stats& stats);

  std::string text_;
  std::vector<Value> parameters_;
  std::optional<sql::Statement> parsed_;
  std::exception_ptr lack_;  // Why Harrow's planner does not cover it.
};

}  // namespace harrow::full
