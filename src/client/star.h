// SELECT * on a table with no schema. Its columns come from a sample, and the servers say if a row
// of the result has any other.
#pragma once

#include "client/read.h"
#include "client/sample.h"

namespace harrow::client {

class UnexpectedColumns : public Error {
 public:
  explicit UnexpectedColumns(std::vector<pb::Column> columns);

  // Throws kInvalid if the table then has too many.
  void AddTo(TableInfo& table) const;

 private:
  std::vector<pb::Column> columns_;
};

// Whether `load` or a declaration has said what * stands for.
bool HasColumnList(const TableInfo& table);

// The table's description, with TableInfo::sampled filled unless it has a list of columns. `visit`
// is shown the sample.
TableInfo WithSample(Table& table, const ReadOptions& options,
                     const std::function<void(const SampledCell&)>& visit = {});

// Throws kInvalid if * would stand for too many columns.
void CheckStarWidth(const TableInfo& table);

// As RunPlan(), for a statement with a *. `info` is from WithSample(). Until it has given its first
// rows, it starts again with any columns that the sample lacked.
std::unique_ptr<ResultStream> RunWithStar(std::shared_ptr<Table> table, TableInfo info,
                                          sql::Statement select, const ReadOptions& options,
                                          Stats& stats);

}  // namespace harrow::client
