#include "client/group_merger.h"

#include <future>
#include <thread>

#include "aggregate/split_groups.h"

namespace harrow::client {
namespace {

constexpr size_t kMinLaneBytes = 32 << 20;

// A table passes its share by up to a page and a doubling.
constexpr size_t kSharesOfLane = 6;

// Smaller pages all go to the first lane, so that few groups cost no other thread.
constexpr size_t kLargePageBytes = 64 << 10;

size_t LanesFor(size_t memory_bytes) {
  return std::max<size_t>(
      std::min<size_t>(std::thread::hardware_concurrency(), memory_bytes / kMinLaneBytes), 1);
}

}  // namespace

GroupMerger::GroupMerger(const pb::Query& query, size_t memory_bytes)
    : query_(query), share_bytes_(memory_bytes / LanesFor(memory_bytes) / kSharesOfLane) {
  for (size_t i = LanesFor(memory_bytes); i > 0; --i) lanes_.emplace_back(share_bytes_);
  lanes_[0].table.emplace(query_);
}

void GroupMerger::Add(const pb::Reply::Groups& page) {
  if (lanes_.size() == 1 || page.ByteSizeLong() < kLargePageBytes) {
    return MergeInto(lanes_[0], page);
  }
  const size_t first = turn_++;
  if (query_.outputs().empty() ||
      std::ranges::any_of(query_.aggregates(), aggregate::NeedsValues)) {
    return MergeInto(lanes_[first % lanes_.size()], page);
  }
  const std::vector<pb::Reply::Groups> parts = aggregate::SplitGroups(query_, page, lanes_.size());
  for (size_t i = first; i < first + parts.size(); ++i) {
    MergeInto(lanes_[i % parts.size()], parts[i % parts.size()]);
  }
}

void GroupMerger::MergeInto(Lane& lane, const pb::Reply::Groups& page) {
  const std::lock_guard lock(lane.mutex);
  if (!lane.table) lane.table.emplace(query_);
  lane.table->Merge(page);
  if (lane.table->used_bytes() <= share_bytes_) return;
  lane.table->Drain(lane.sorter);
  lane.table.emplace(query_);
}

std::vector<Sorter*> GroupMerger::Finish() {
  std::vector<Sorter*> sorters;
  std::vector<std::future<void>> work;
  for (Lane& lane : lanes_) {
    if (!lane.table) continue;
    work.push_back(
        std::async(sorters.empty() ? std::launch::deferred : std::launch::async, [&lane] {
          lane.table->Drain(lane.sorter);
          lane.table.reset();
          lane.sorter.SortHeld();
        }));
    sorters.push_back(&lane.sorter);
  }
  for (std::future<void>& done : work) done.get();
  return sorters;
}

}  // namespace harrow::client
