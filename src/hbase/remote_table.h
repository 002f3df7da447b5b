#pragma once

#include <mutex>
#include <set>
#include <string>

#include "hbase/session.h"
#include "host/cluster.h"

namespace harrow::hbase {

// Reads a table through its shim, or by ordinary scans where that cannot answer.
class RemoteTable : public Table {
 public:
  // `name` is as hbase:meta spells it. Throws kUnfinished unless the table is whole.
  RemoteTable(Session& session, const std::string& name, std::optional<std::string> assumed = {});

  const TableInfo& info() const override { return info_; }
  int calls_per_server() const override;
  std::vector<Shard> Locate(const KeyRange& range) override;
  harrow::pb::Reply Run(const Shard& shard, const harrow::pb::Request& request) override;
  std::vector<std::optional<harrow::pb::Reply>> RunTogether(
      std::span<const PageCall> pages) override;
  std::optional<uint64_t> EstimateCells() override;
  harrow::pb::Hits LookUp(harrow::pb::LookUp look_up) override;
  std::vector<harrow::pb::CacheContents> AskCaches(const harrow::pb::CacheOrder& order) override;

  // By the clock of a server, if its shim has told.
  std::optional<int64_t> opened_ms() const { return opened_ms_; }

 private:
  void AskShim();
  void AskMaster();
  void CheckStillWhole(const Shard& shard);
  harrow::pb::Hits Probe(const harrow::pb::LookUp& look_up, const std::string& row);
  bool AskToVouch(const std::string& id, const harrow::pb::Hits& hits);
  harrow::pb::Reply CallJava(const Shard& shard, const harrow::pb::Request& request);
  harrow::pb::Reply Backfill(const Shard& shard, const harrow::pb::Request& request);
  harrow::pb::Reply RunOnce(const Shard& shard, const harrow::pb::Request& request);

  Session& session_;
  TableInfo info_;
  std::optional<std::string> no_shim_;   // Why it cannot be called.
  std::optional<uint64_t> first_cells_;  // Roughly how many its first region has.
  std::optional<int64_t> opened_ms_;
  std::mutex mutex_;
  std::set<std::string> whole_regions_;  // Those that were known before the table was found whole.
};

}  // namespace harrow::hbase
