#pragma once

#include "client/result_sink.h"

namespace harrow::client {

// A result that is written row by row and held in memory, and can then be pulled. A column whose
// values are of several kinds becomes text.
class Listing : public ResultSink, public ResultStream {
 public:
  void Begin(const std::vector<std::string>& labels) override;
  void Add(const Row& row) override;

  const std::vector<ResultField>& fields() const override { return fields_; }
  std::optional<ResultBatch> Next() override;
  bool CanRewind() const override { return true; }
  void Rewind() override { next_ = 0; }

 private:
  std::vector<ResultField> fields_;
  std::vector<bool> any_value_;  // By field.
  std::vector<Row> rows_;
  size_t next_ = 0;
  std::vector<Vector> vectors_;
  std::vector<const Vector*> columns_;
};

}  // namespace harrow::client
