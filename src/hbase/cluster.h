#pragma once

#include <string>

#include "hbase/session.h"
#include "host/cluster.h"

namespace harrow::hbase {

// The session must outlive the cluster, and the tables that it opens.
class RemoteCluster : public Cluster {
 public:
  explicit RemoteCluster(Session& session) : session_(session) {}

  std::string Identity() override;
  std::vector<std::string> ListTables() override;
  void Create(const std::string& table, const TableLayout& layout) override;
  void Drop(const std::string& table) override;
  std::unique_ptr<Table> Open(const std::string& table) override;
  std::optional<harrow::pb::Reply> Coordinate(const std::string& table,
                                              const harrow::pb::Request& request) override;
  void Write(const std::string& table, std::span<const Mutation> rows) override;
  void Load(const std::string& table, const Import& import) override;
  void Append(const std::string& table, const RowSeries& rows, const LoadWatch& watch) override;
  void ChangeSchema(const std::string& table,
                    const std::function<void(harrow::pb::Schema&)>& change) override;
  int64_t TimeForChanges(const std::string& table) override;
  std::vector<ChangeOutcome> Change(const std::string& table, std::span<const RowChange> changes,
                                    bool maybe_made, Rejections& rejections) override;
  void Recover(const std::string& table) override;
  void Flush(const std::string& table) override;
  bool Compact(const std::string& table) override;
  void AddPlugin(const std::string& table, const harrow::pb::Plugin& plugin,
                 const std::string& binary) override;
  void ChangePlugins(const std::string& table,
                     const std::function<void(std::vector<harrow::pb::Plugin>&)>& change) override;
  void RemovePlugin(const std::string& table, const std::string& name) override;
  void ChangeIndexes(const std::string& table,
                     const std::function<void(Indexes&)>& change) override;
  void Shed(const harrow::pb::Index& index,
            std::span<const harrow::pb::Shedding::Entry> entries) override;
  bool ConfinesPlugins() const override { return true; }
  std::string FetchPlugin(const std::string& table, const harrow::pb::Plugin& plugin) override;

 private:
  Session& session_;
};

}  // namespace harrow::hbase
