#pragma once

#include <memory>
#include <vector>

#include "aggregate/accumulator.h"
#include "aggregate/value_bag.h"
#include "base/sorter.h"
#include "column/key_table.h"
#include "column/row_encoder.h"
#include "expr/evaluator.h"

namespace harrow::aggregate {

// The groups of a query and their aggregates. A region adds rows and saves a page; the client
// merges pages and sorts the groups. A query with no GROUP BY has one group from the start.
class GroupTable {
 public:
  // The query must outlive the table.
  explicit GroupTable(const pb::Query& query);

  void Add(expr::Evaluator& evaluator, expr::Selection selection);
  void Save(pb::Reply::Groups& reply) const;
  void Merge(const pb::Reply::Groups& reply);

  // Adds the records that aggregate/sorted_groups.h reads.
  void Drain(Sorter& sorter) const;

  size_t used_bytes() const;

 private:
  static constexpr uint32_t kUnknownGroup = UINT32_MAX;

  void MakeRoom();
  void FindByKey(Rows rows, uint32_t* groups);
  void FindByText(const Vector& vector, Rows rows);

  const pb::Query& query_;
  KeyTable keys_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::vector<std::unique_ptr<ValueBag>> bags_;  // Null for an aggregate that needs none.
  RowEncoder encoder_{RowEncoder::Form::kKey};
  std::vector<const Vector*> key_parts_;
  PerRow<uint32_t> groups_{};

  // While there are few groups, and one text is all their key.
  KeyTable texts_;
  std::vector<uint32_t> group_of_text_ = {kUnknownGroup};  // By a text's number plus one.
};

}  // namespace harrow::aggregate
