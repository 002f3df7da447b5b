#pragma once

#include <string_view>

#include "base/error.h"
#include "base/escape.h"
#include "harrow.pb.h"

namespace harrow::walk {

// The family that `harrow load-edges` writes, and what ends its labels.
inline constexpr std::string_view kEdgeFamily = "_e";
inline constexpr std::string_view kEdgeLabelEnd("\0", 1);

// The neighbour that an edge's name ends in. Empty if it has another label than the wanted one.
[[gnu::always_inline]] inline std::string_view NeighbourIn(std::string_view name,
                                                           const pb::Label& label,
                                                           std::string_view row) {
  const std::string& end = label.end();
  if (end.empty()) return name;
  const size_t size = name.starts_with(end) ? 0 : name.find(end);
  if (size == std::string_view::npos) {
    if (!label.wanted().empty()) return {};
    Fail(Code::kInvalid, "row {}: the edge {} has no {} to end its label", Quote(row), Quote(name),
         Quote(end));
  }
  if (!label.wanted().empty() && name.substr(0, size) != label.wanted()) return {};
  return name.substr(size + end.size());
}

}  // namespace harrow::walk
