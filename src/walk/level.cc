#include "walk/level.h"

#include <algorithm>

namespace harrow::walk {

// Eight bytes of each key, from where the keys begin to differ, settle most comparisons with no
// look at the keys themselves.
void Level::Sort() {
  if (entries.size() < 2) return;
  std::string_view shared = key(0);
  for (size_t i = 1; i < entries.size() && !shared.empty(); ++i) {
    shared = {shared.begin(), std::ranges::mismatch(shared, key(i)).in1};
  }
  struct Headed {
    uint64_t head;
    Entry entry;
  };
  std::vector<Headed> headed(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    std::array<char, sizeof(uint64_t)> head{};
    CopyBytes(head.data(), key(i).substr(shared.size(), head.size()));
    headed[i] = {LoadBig<uint64_t>(head.data()), entries[i]};
  }
  std::ranges::sort(headed, [&keys = kind->keys](const Headed& a, const Headed& b) {
    return a.head != b.head ? a.head < b.head : keys.key(a.entry.vertex) < keys.key(b.entry.vertex);
  });
  std::ranges::transform(headed, entries.begin(), &Headed::entry);
}

}  // namespace harrow::walk
