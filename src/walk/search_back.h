#pragma once

#include "walk/step.h"
#include "walk/vertex_table.h"

namespace harrow::walk {

// A search from a walk's goal, against the edges. It knows how far from the goal each vertex is,
// up to its depth.
class SearchBack {
 public:
  SearchBack(const pb::Walk::Step& reverse, std::string_view goal) : reverse_(reverse) {
    keys_.Add(goal);
  }

  uint32_t depth() const { return level_starts_.size() - 1; }
  size_t frontier_size() const { return keys_.size() - level_starts_.back(); }

  void Deepen(const Fetcher& fetcher);

  bool IsAt(std::string_view vertex, uint32_t distance) const;

 private:
  const pb::Walk::Step& reverse_;
  VertexTable keys_;
  std::vector<uint32_t> level_starts_ = {0};  // The first number of those at each distance.
};

}  // namespace harrow::walk
