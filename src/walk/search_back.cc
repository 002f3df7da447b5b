#include "walk/search_back.h"

#include <algorithm>

namespace harrow::walk {

void SearchBack::Deepen(const Fetcher& fetcher) {
  std::vector<std::string_view> frontier;
  for (uint32_t i = level_starts_.back(); i < keys_.size(); ++i) frontier.push_back(keys_.key(i));
  std::ranges::sort(frontier);
  level_starts_.push_back(keys_.size());
  Expand(fetcher, reverse_, frontier, UINT64_MAX, [&](size_t, Vertices neighbours, bool) {
    for (const std::string_view key : neighbours) keys_.Add(key);
    return true;
  });
}

bool SearchBack::IsAt(std::string_view vertex, uint32_t distance) const {
  const std::optional<uint32_t> number = keys_.NumberOf(vertex);
  return number && *number >= level_starts_.at(distance) &&
         (distance == depth() || *number < level_starts_[distance + 1]);
}

}  // namespace harrow::walk
