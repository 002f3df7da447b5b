#pragma once

#include <optional>
#include <vector>

#include "arrow/column_builder.h"
#include "base/byte_reader.h"
#include "column/result.h"

namespace harrow::arrow {

struct RecordBatch {
  size_t length = 0;
  std::vector<Array> columns;
};

// A result in Arrow's layout. Arrow needs a column's type before its rows, but the plan may not
// know a number's scale, or whether bytes are text. Those are taken from all the rows of a result
// that can be read twice, and otherwise from its first rows.
class RecordBatches {
 public:
  // Reads as much as the schema needs. The result must outlive it.
  explicit RecordBatches(ResultStream& result);

  const std::vector<ResultColumn>& schema() const { return schema_; }

  // Valid until the next call. Nothing at the end.
  std::optional<RecordBatch> Next();

 private:
  std::optional<ResultBatch> Pull();

  ResultStream& result_;
  std::vector<ResultColumn> schema_;
  std::vector<ColumnBuilder> builders_;

  // The first rows, as batches, while they wait to be given out.
  std::string sample_;
  ByteReader unread_{""};
  std::vector<Vector> vectors_;
  std::vector<const Vector*> columns_;
};

}  // namespace harrow::arrow
