#include "full/lane_stream.h"

#include "base/escape.h"
#include "full/lessons.h"

namespace harrow::full {

LaneStream::LaneStream(std::unique_ptr<LaneTable> rows) : rows_(std::move(rows)) {
  std::vector<std::string> labels;
  std::ranges::transform(rows_->labels(), std::back_inserter(labels), Unescape);
  labels = DistinctLabels(std::move(labels));
  for (const Shape& shape : rows_->shapes()) {
    // Whether whole numbers need more than 64 bits is seen from the rows, as for Harrow's own.
    const bool fixed =
        shape.scale > 0 || (shape.precision > 0 && shape.precision < Decimal::kMaxDigits);
    fields_.push_back({labels[fields_.size()], shape.binary ? Type::kBytes : shape.type,
                       fixed ? shape.precision : 0, shape.scale, fixed});
    lanes_.emplace_back(shape);
    vectors_.emplace_back(EngineType(shape.type));
  }
  columns_ = ColumnsOf(vectors_);
}

std::optional<ResultBatch> LaneStream::Next() {
  const size_t count = rows_->Read(lanes_);
  if (count == 0) return {};
  for (size_t i = 0; i < lanes_.size(); ++i) ToVector(lanes_[i], count, vectors_[i]);
  return ResultBatch{columns_, FirstRows(count)};
}

}  // namespace harrow::full
