#pragma once

#include "expr/query.h"
#include "scan/row_scanner.h"
#include "scan/scanner.h"

namespace harrow::test {

// Keeps the inputs of a query, from either scanner.
class RowCollector : public scan::BatchConsumer {
 public:
  RowCollector(const Snapshot& snapshot, const pb::Query& query) : batch_(snapshot, query) {}

  void BeginRow(std::string_view row) {
    if (batch_.full()) RunBatch();
    batch_.BeginRow(row);
  }
  void Add(size_t family, const Cell& cell) { batch_.Add(family, cell); }
  void AddRows(size_t family, std::span<const Cell> cells, size_t) {
    scan::AddEach(family, cells, *this);
  }

  scan::BatchBuilder& batch() override { return batch_; }
  bool Full() const override { return full; }
  void RunBatch() override {
    for (size_t i = 0; i < batch_.size(); ++i) {
      Row& row = rows_.emplace_back();
      for (const Vector& vector : batch_.vectors()) row.push_back(Own(vector.Get(i)));
    }
    batch_.Clear();
  }

  const std::vector<Row>& Finish() {
    RunBatch();
    return rows_;
  }

  bool full = false;

 private:
  scan::BatchBuilder batch_;
  std::vector<Row> rows_;
};

}  // namespace harrow::test
