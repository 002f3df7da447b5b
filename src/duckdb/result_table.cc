#include "duckdb/result_table.h"

#include <duckdb/common/types/column/column_data_collection.hpp>

#include "duckdb/query.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

class HeldChunks : public Chunks {
 public:
  explicit HeldChunks(db::unique_ptr<db::ColumnDataCollection> rows) : rows_(std::move(rows)) {
    rows_->InitializeScan(state_);
  }

  db::unique_ptr<db::DataChunk> Next() override {
    auto chunk = db::make_uniq<db::DataChunk>();
    rows_->InitializeScanChunk(*chunk);
    return rows_->Scan(state_, *chunk) ? std::move(chunk) : nullptr;
  }

  void Rewind() override { rows_->InitializeScan(state_); }

 private:
  db::unique_ptr<db::ColumnDataCollection> rows_;
  db::ColumnDataScanState state_;
};

class ChunkTable : public full::LaneTable {
 public:
  ChunkTable(std::vector<std::string> labels, const db::vector<db::LogicalType>& types,
             std::unique_ptr<Chunks> chunks)
      : labels_(std::move(labels)), chunks_(std::move(chunks)), formats_(types.size()) {
    for (const db::LogicalType& type : types) shapes_.push_back(ShapeOf(type).value_or(Shape()));
  }

  const std::vector<std::string>& labels() const override { return labels_; }
  const std::vector<Shape>& shapes() const override { return shapes_; }

  size_t Read(std::span<Lane> out) override {
    if ((!chunk_ || next_row_ == chunk_->size()) && !NextChunk()) return 0;
    const size_t count = std::min(full::kLaneRows, chunk_->size() - next_row_);
    for (size_t i = 0; i < out.size(); ++i) {
      ReadLane(vectors_[i].GetType(), formats_[i], next_row_, count, out[i]);
    }
    next_row_ += count;
    return count;
  }

  void Rewind() override {
    chunk_.reset();
    chunks_->Rewind();
  }

 private:
  bool NextChunk() {
    try {
      next_row_ = 0;
      vectors_.clear();
      chunk_ = chunks_->Next();
      if (!chunk_) return false;
      for (db::Vector& given : chunk_->data) {
        const bool foreign = !ShapeOf(given.GetType());
        db::Vector& vector = vectors_.emplace_back(foreign ? TypeId::VARCHAR : given.GetType());
        foreign ? db::VectorOperations::DefaultCast(given, vector, chunk_->size())
                : vector.Reference(given);
        vector.ToUnifiedFormat(formats_[vectors_.size() - 1]);
      }
      return true;
    } catch (const db::Exception& error) {
      throw ErrorFrom(db::ErrorData(error));
    }
  }

  std::vector<std::string> labels_;
  std::vector<Shape> shapes_;
  std::unique_ptr<Chunks> chunks_;
  db::unique_ptr<db::DataChunk> chunk_;
  std::deque<db::Vector> vectors_;
  std::vector<db::UnifiedVectorFormat> formats_;
  size_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<Chunks> ChunksOf(db::unique_ptr<db::ColumnDataCollection> rows) {
  return std::make_unique<HeldChunks>(std::move(rows));
}

std::unique_ptr<full::LaneTable> TableOf(std::vector<std::string> labels,
                                         const db::vector<db::LogicalType>& types,
                                         std::unique_ptr<Chunks> chunks) {
  return std::make_unique<ChunkTable>(std::move(labels), types, std::move(chunks));
}

}  // namespace harrow::duck
