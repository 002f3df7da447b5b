#include "aggregate/split_groups.h"

#include <absl/hash/hash.h>

#include "base/value.h"

namespace harrow::aggregate {

std::vector<pb::Reply::Groups> SplitGroups(const pb::Query& query, const pb::Reply::Groups& page,
                                           size_t count) {
  std::vector<pb::Reply::Groups> parts(count);
  std::vector<uint32_t> homes;
  for (ByteReader in(page.values()); homes.size() < page.count();) {
    const std::string_view key = SkipValues(in, query.outputs_size());
    const uint64_t hash = absl::HashOf(absl::string_view(key.data(), key.size()));
    pb::Reply::Groups& part = parts[homes.emplace_back((hash >> 32) * count >> 32)];
    part.mutable_values()->append(key);
    part.set_count(part.count() + 1);
  }
  std::vector<std::string*> partials(count);
  for (const pb::State& state : page.states()) {
    for (size_t i = 0; i < count; ++i) partials[i] = parts[i].add_states()->mutable_values();
    ByteReader in(state.values());
    for (const uint32_t home : homes) partials[home]->append(SkipValues(in, 1));
  }
  return parts;
}

}  // namespace harrow::aggregate
