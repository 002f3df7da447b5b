#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "aggregate/group_table.h"

namespace harrow::client {

// Merges pages of groups in lanes, one for each core. A lane hashes them until it has used its
// share of the memory, and then moves them to its sorter, which may spill. A large page is dealt
// among the lanes by key, so that most groups are held just once.
class GroupMerger {
 public:
  // It takes about half of `memory_bytes`. The query must outlive it.
  GroupMerger(const pb::Query& query, size_t memory_bytes);

  // Safe from several threads.
  void Add(const pb::Reply::Groups& page);

  // Hands over all the groups, for aggregate::ReadSortedGroups().
  std::vector<Sorter*> Finish();

 private:
  struct Lane {
    explicit Lane(size_t bytes) : sorter(bytes) {}

    std::mutex mutex;
    std::optional<aggregate::GroupTable> table;
    Sorter sorter;
  };

  void MergeInto(Lane& lane, const pb::Reply::Groups& page);

  const pb::Query& query_;
  size_t share_bytes_;  // Of each table, and of each sorter.
  std::deque<Lane> lanes_;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace harrow::client
