#pragma once

#include <optional>
#include <string>

#include "base/sorter.h"
#include "host/table_writer.h"
#include "load/records.h"

namespace harrow::load {

// A file of edges that has been read whole, checked and sorted. An edge that is repeated counts
// once, and must have one value. Throws kInvalid naming the line.
class StagedEdges {
 public:
  StagedEdges(const InputFile& file, const EdgeLayout& columns);

  uint64_t edges() const { return edges_; }

  void ForEachRow(const std::function<void(RowMutations)>& visit);

 private:
  void Add(std::string_view from, std::string_view label, std::string_view to,
           std::string_view value);
  void CountEdges();

  std::unique_ptr<Records> records_;
  Sorter sorter_;
  std::string key_;
  std::string record_;
  uint64_t edges_ = 0;
};

}  // namespace harrow::load
