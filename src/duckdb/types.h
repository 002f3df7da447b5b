// Harrow's types as DuckDB's, and values from one to the other.
#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

// Where text comes from travels with it, as the alias of its type.
db::LogicalType TypeFor(const Shape& shape);

// Nothing for a type that Harrow lacks, such as a list. What is done to one is left to DuckDB.
std::optional<Shape> ShapeOf(const db::LogicalType& type);

bool IsText(const db::LogicalType& type);
bool IsUntyped(const db::LogicalType& type);

// Lets those aliases, and bytes, stand where DuckDB wants its own types.
void RegisterTypes(db::DatabaseInstance& database);

// Both copy `count` rows, which start at `first` in the vector and at 0 in the lane. The lane's
// text points into `from`.
void ReadLane(const db::LogicalType& type, const db::UnifiedVectorFormat& from, size_t first,
              size_t count, Lane& to);
void WriteLane(const Lane& from, size_t count, db::Vector& to, size_t first);

// Vectors, cut into as many rows as a lane holds.
class LaneCutter {
 public:
  explicit LaneCutter(std::span<const Shape> shapes) : lanes_(shapes.begin(), shapes.end()) {}

  // `take` is given the lanes, the position of their first row, and how many rows they have.
  template <class Take>
  void Cut(const db::Vector* vectors, size_t rows, Take take) {
    std::vector<db::UnifiedVectorFormat> formats(lanes_.size());
    for (size_t i = 0; i < lanes_.size(); ++i) vectors[i].ToUnifiedFormat(formats[i]);
    for (size_t first = 0; first < rows; first += full::kLaneRows) {
      const size_t count = std::min(full::kLaneRows, rows - first);
      for (size_t i = 0; i < lanes_.size(); ++i) {
        ReadLane(vectors[i].GetType(), formats[i], first, count, lanes_[i]);
      }
      take(std::span<const Lane>(lanes_), first, count);
    }
  }

 private:
  std::vector<Lane> lanes_;
};

}  // namespace harrow::duck
