#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "column/vector.h"

namespace harrow::aggregate {

// The group of each selected row, in the order of the rows.
using Groups = std::span<const uint32_t>;

// One aggregate's state for every group. On a server it is called once for each batch.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Keeps groups 0 to count - 1, which the other methods rely on.
  virtual void Resize(size_t count) = 0;
  virtual void Add(const Vector& values, Rows rows, Groups groups) = 0;

  // Appends a group's partial result as one value, and merges one.
  virtual void Save(uint32_t group, std::string& out) const = 0;
  virtual void Merge(uint32_t group, const ValueView& partial) = 0;
  virtual void MergeEach(Groups groups, ByteReader partials) = 0;

  // If it NeedsValues(), a group is shown them in order after its last merge.
  virtual void Show(uint32_t group, const ValueView& value, uint64_t times) = 0;

  // Text in the result lasts until the next change.
  virtual ValueView Result(uint32_t group) const = 0;

  virtual size_t used_bytes() const = 0;
};

inline bool NeedsValues(const pb::Aggregate& aggregate) {
  return aggregate.distinct() || aggregate.has_fraction();
}

// One for each of the query's aggregates. Throws kInvalid on a malformed query.
std::vector<std::unique_ptr<Accumulator>> CreateAccumulators(const pb::Query& query);

}  // namespace harrow::aggregate
