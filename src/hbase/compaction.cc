#include "hbase/compaction.h"

#include <algorithm>
#include <set>
#include <thread>

namespace harrow::hbase {
namespace {

using FilePaths = std::set<std::string>;

template <class Result = pb::Empty>
Result CallRegion(Rpc& rpc, const Shard& region, std::string_view method, bool flag) {
  pb::RegionCall call;
  NameRegion(region.region, call.mutable_region());
  if (flag) call.set_flag(true);
  return rpc.Call<Result>({region.server, kAdminService, method}, call);
}

// The region's store files, once no compaction is at work on them.
FilePaths SettledFiles(Rpc& rpc, const Shard& region) {
  constexpr std::chrono::milliseconds kPollInterval{50};
  while (CallRegion<pb::RegionStatus>(rpc, region, "GetRegionInfo", true).compaction() != 0) {
    rpc.deadline().Check();
    std::this_thread::sleep_for(kPollInterval);
  }
  const auto files = CallRegion<pb::StoreFiles>(rpc, region, "GetStoreFile", false);
  return {files.paths().begin(), files.paths().end()};
}

}  // namespace

void FlushTable(Session& session, const std::string& table) {
  session.locator.ForEachRegion(table, {}, [&](const Shard& region) {
    CallRegion(session.rpc, region, "FlushRegion", false);
  });
}

void RequestCompaction(Session& session, const std::string& table) {
  session.locator.ForEachRegion(table, {}, [&](const Shard& region) {
    CallRegion(session.rpc, region, "CompactRegion", true);
  });
}

// HBase accepts every request, but drops it if compactions are switched off or the region moves,
// and leaves out the files that another compaction has taken. So the proof of a major compaction
// is that all the old files have gone.
bool CompactTable(Session& session, const std::string& table) {
  constexpr int kAttempts = 5;
  FlushTable(session, table);
  FilePaths left;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    FilePaths old;
    session.locator.ForEachRegion(table, {}, [&](const Shard& region) {
      FilePaths files = SettledFiles(session.rpc, region);
      const auto is_left = [&](const std::string& path) { return left.contains(path); };
      if (attempt > 0 && std::ranges::none_of(files, is_left)) return;
      CallRegion(session.rpc, region, "CompactRegion", true);
      old.merge(files);
    });
    left.clear();
    session.locator.ForEachRegion(table, {}, [&](const Shard& region) {
      for (const std::string& path : SettledFiles(session.rpc, region)) {
        if (old.contains(path)) left.insert(path);
      }
    });
    if (left.empty()) return true;
  }
  return false;
}

}  // namespace harrow::hbase
