#pragma once

#include "column/result.h"
#include "full/bridge.h"

namespace harrow::full {

// DuckDB's rows as a result of Harrow's.
class LaneStream : public ResultStream {
 public:
  explicit LaneStream(std::unique_ptr<LaneTable> rows);

  const std::vector<ResultField>& fields() const override { return fields_; }
  std::optional<ResultBatch> Next() override;
  bool CanRewind() const override { return true; }
  void Rewind() override { rows_->Rewind(); }

 private:
  std::unique_ptr<LaneTable> rows_;
  std::vector<ResultField> fields_;
  std::vector<Lane> lanes_;
  std::vector<Vector> vectors_;
  std::vector<const Vector*> columns_;
};

}  // namespace harrow::full
