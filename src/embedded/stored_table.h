#pragma once

#include <set>
#include <string>
#include <vector>

#include "embedded/cache_folder.h"
#include "embedded/catalog.h"
#include "hfile/reader.h"
#include "host/cluster.h"
#include "host/region.h"
#include "walk/table_peers.h"

namespace harrow::embedded {

// A whole table as it stood at one moment. Its files are open, so later changes do not touch it.
class StoredTable : public Table, public Region, public RegionSource {
 public:
  // `files` matches entry.files. With a catalog, it reads the unflushed cells, in the transaction
  // that gave `entry`.
  StoredTable(TableEntry entry, std::vector<hfile::Reader> files, const Catalog* catalog,
              walk::TablePeers::Opener open, std::unique_ptr<CacheFolder> cache = nullptr);

  const TableInfo& info() const override { return entry_.info; }
  int calls_per_server() const override;
  std::vector<Shard> Locate(const KeyRange& range) override;
  std::vector<Shard> LocateRegions(const KeyRange& range) override;
  pb::Reply Run(const Shard& shard, const pb::Request& request) override;
  std::optional<uint64_t> EstimateCells() override;
  pb::Hits LookUp(pb::LookUp look_up) override;
  std::vector<pb::CacheContents> AskCaches(const pb::CacheOrder& order) override;

  const Snapshot& snapshot() const override { return snapshot_; }
  std::unique_ptr<BlockStream> Open(size_t stream, const KeyRanges& ranges) override;

  const std::string& table() const override { return entry_.info.name; }
  std::unique_ptr<Region> Read(const pb::Request& request) override;
  std::unique_ptr<Peers> MakePeers() override { return std::make_unique<walk::TablePeers>(open_); }

  const TableEntry& entry() const { return entry_; }

  // Throws kUnsupported if any cell has such a tag.
  void RefuseTags(TagKinds kinds) const;

 private:
  uint64_t FileBytes() const;
  // The table's split keys, and rows between them that leave pieces of about that size.
  std::set<std::string> Cuts(uint64_t piece_bytes) const;

  TableEntry entry_;
  Snapshot snapshot_;  // Its streams are the files, then the unflushed blocks.
  std::vector<hfile::Reader> files_;
  std::vector<std::string> unflushed_;
  walk::TablePeers::Opener open_;
  std::unique_ptr<CacheFolder> cache_;
};

}  // namespace harrow::embedded
