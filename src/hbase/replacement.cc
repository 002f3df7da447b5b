#include "hbase/replacement.h"

#include <absl/cleanup/cleanup.h>

#include "hbase/descriptor.h"
#include "host/errors.h"

namespace harrow::hbase {

Replacement::Replacement(Session& session, const std::string& table)
    : session_(session), table_(table), lock_(session, table) {
  Undo();
}

// Each step can be made again, so it does not matter where an earlier try has stopped.
void Replacement::Undo() {
  Master& master = session_.master;
  old_ = SettledDescriptor(session_, table_);
  session_.locator.Forget(table_);
  if (const auto snapshot = old_ ? UnfinishedMark(*old_) : std::nullopt) {
    lock_.Check();
    if (snapshot->empty()) {
      master.Drop(table_);
    } else if (master.HasSnapshot(*snapshot)) {
      master.Disable(table_);
      master.RestoreSnapshot(table_, *snapshot);  // The old descriptor comes back with it.
    } else {
      Fail(Code::kUnfinished,
           "table {} is not whole, and the snapshot {} of its old rows is gone; `harrow drop` it",
           Quote(table_), Quote(*snapshot));
    }
    old_ = master.Describe(table_);
  }
  if (!old_) return;
  master.Enable(table_);
  master.DropSnapshot(SnapshotOfOldRows(table_));
}

void Replacement::Empty(pb::TableDescriptor wanted,
                        const std::optional<std::vector<std::string>>& splits) {
  Master& master = session_.master;
  if (!old_) {
    SetUnfinishedMark(wanted, "");
    const auto create = [&] { master.Create(wanted, splits.value_or(std::vector<std::string>())); };
    if (!Tolerate("TableExistsException", create)) FailTableExists(table_);
    return;
  }
  std::vector<std::string> old_splits;
  for (const Shard& region : session_.locator.Locate(table_)) {
    if (!region.range.start.empty()) old_splits.push_back(region.range.start);
  }
  const std::string snapshot = SnapshotOfOldRows(table_);
  master.Disable(table_);
  try {
    master.TakeSnapshot(table_, snapshot);
  } catch (const RemoteError& error) {
    Fail(error.code(),
         "the old rows cannot be kept in a snapshot, which takes the right A (ADMIN); `harrow "
         "purge` empties a table without one. {}",
         error.what());
  }
  lock_.Check();
  SetUnfinishedMark(wanted, snapshot);
  master.Modify(wanted);
  const bool keep_splits = splits.value_or(old_splits) == old_splits;
  master.Truncate(table_, keep_splits);
  if (splits && !keep_splits) SplitAt(*splits);
}

// Each round cuts every region at the middle one of its keys.
void Replacement::SplitAt(const std::vector<std::string>& splits) {
  for (;;) {
    session_.locator.Forget(table_);
    std::vector<std::pair<Shard, std::string>> cuts;
    for (const Shard& region : session_.locator.Locate(table_)) {
      const auto first = std::ranges::upper_bound(splits, region.range.start);
      const auto end = std::partition_point(
          first, splits.end(), [&](const std::string& key) { return region.range.EndsAfter(key); });
      if (first != end) cuts.emplace_back(region, first[(end - first) / 2]);
    }
    if (cuts.empty()) return;
    session_.master.Split(table_, cuts);
  }
}

void Replacement::Run(std::string_view command, pb::TableDescriptor wanted,
                      const std::optional<std::vector<std::string>>& splits,
                      const std::function<void()>& fill) {
  constexpr std::chrono::minutes kPatienceToUndo{2};
  try {
    Empty(std::move(wanted), splits);
    session_.locator.Forget(table_);
    fill();
  } catch (const Error& cause) {
    const Deadline deadline = session_.rpc.deadline();
    session_.rpc.set_deadline(Deadline(kPatienceToUndo));
    const absl::Cleanup reset = [&] { session_.rpc.set_deadline(deadline); };
    try {
      lock_.Check();
      Undo();
    } catch (const Error&) {
      Fail(cause.code(), "{}; run the command again, which first puts back any old rows",
           cause.what());
    }
    if (old_) Fail(cause.code(), "{}; the table is as it was", cause.what());
    Fail(cause.code(), "{}; the unfinished {} was dropped", cause.what(), command);
  }
  Alter(session_, lock_, [](pb::TableDescriptor& it) { SetUnfinishedMark(it, {}); });
  if (old_) session_.master.DropSnapshot(SnapshotOfOldRows(table_));
}

}  // namespace harrow::hbase
