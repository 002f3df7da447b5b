// The table function that stands for each of Harrow's tables. Work is pushed down to the servers by
// adding it to the function's Scan.
#pragma once

#include "duckdb/lift.h"

namespace harrow::duck {

// Its argument is the number of a mention.
inline constexpr const char* kScanFunction = "harrow_table";

// A view of an operator that is that function.
class ScanNode {
 public:
  // Nothing for any other operator.
  static std::optional<ScanNode> Of(db::LogicalOperator& op);

  db::LogicalGet& get() const { return *get_; }
  full::Scan& scan() const;

  // Once, before anything below. It makes ordinary columns of those that * leaves out.
  void Prepare() const;

  // Null unless the expression is one of its columns.
  const full::Output* OutputOf(const db::Expression& expression) const;
  Leaf leaf() const;

  // The expression as a column that it could give. Nothing if it cannot.
  std::optional<full::Output> LiftOutput(Bound& expression) const;

  // The key under which the type of that expression of its columns is learnt.
  std::string KeyOf(Bound& expression) const;

  // Returns a reference to it.
  Bound AddColumn(const full::Output& output, const db::LogicalType& type) const;

  // Takes another scan, all of whose outputs are its columns, in that order.
  void Replace(full::Scan replacement, db::vector<db::LogicalType> types) const;

  // The scan with only the outputs that the plan reads.
  full::Scan Pruned() const;

  // Whether it gives the table's own rows, as many as pass its conditions.
  bool GivesRows() const { return !scan().grouped && !scan().limited(); }

  // For DuckDB's order of joins.
  void SetDistinctCount(db::ColumnBinding column, uint64_t count) const;

 private:
  explicit ScanNode(db::LogicalGet& get) : get_(&get) {}

  db::LogicalGet* get_;
};

// Moves to the scan those of the conditions that it can take.
void PushConditions(const ScanNode& node, db::vector<Bound>& conditions);

// Whether a scan can give values of just that type.
bool CanGive(const db::LogicalType& type);

void RegisterScanFunction(db::ExtensionLoader& loader);

}  // namespace harrow::duck
