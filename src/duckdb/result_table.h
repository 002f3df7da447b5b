#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

// Where the chunks of a result come from.
class Chunks {
 public:
  virtual ~Chunks() = default;
  virtual db::unique_ptr<db::DataChunk> Next() = 0;  // Null at the end.
  virtual void Rewind() = 0;
};

std::unique_ptr<Chunks> ChunksOf(db::unique_ptr<db::ColumnDataCollection> rows);

// A value of a type that Harrow lacks becomes its text.
std::unique_ptr<full::LaneTable> TableOf(std::vector<std::string> labels,
                                         const db::vector<db::LogicalType>& types,
                                         std::unique_ptr<Chunks> chunks);

}  // namespace harrow::duck
