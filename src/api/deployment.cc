// The part of the API that says what a table runs: the shim, its cache, plugins, triggers and
// indexes.
#include "admin/column_cache.h"
#include "admin/listings.h"
#include "api/state.h"
#include "base/names.h"
#include "client/plugins.h"
#include "hbase/catalog.h"
#include "hbase/deploy.h"
#include "index/verify.h"

namespace harrow {

size_t Client::Attach(const std::string& table, const AttachOptions& options) {
  api::Lease lease(state_);
  hbase::Session* session = lease.connection().SessionFor(TableName(table));
  return session != nullptr ? hbase::Attach(*session, TableName(table), options) : 0;
}

bool Client::Detach(const std::string& table) {
  api::Lease lease(state_);
  hbase::Session* session = lease.connection().SessionFor(TableName(table));
  return session != nullptr && hbase::Detach(*session, TableName(table));
}

Answer Client::Doctor(const std::string& table) {
  api::Lease lease(state_);
  return lease.Collect([&](client::ResultSink& sink) {
    admin::Diagnose(lease.connection(), table.empty() ? "" : TableName(table), sink);
  });
}

void Client::SetPaused(bool paused) {
  api::Lease lease(state_);
  hbase::Session* session = lease.connection().session();
  if (session == nullptr) Fail(Code::kUnsupported, "only a cluster has the switch");
  hbase::SetPaused(*session, paused);
}

Answer Client::ShowCache(const std::string& table) {
  api::Lease lease(state_);
  return lease.Collect([&](client::ResultSink& sink) {
    admin::ShowCache(lease.cluster(), table.empty() ? "" : TableName(table), sink);
  });
}

Answer Client::WarmCache(const std::string& table, const std::vector<std::string>& columns) {
  api::Lease lease(state_);
  return lease.Collect([&](client::ResultSink& sink) {
    admin::WarmCache(*lease.cluster().Open(TableName(table)), columns, lease.options, lease.stats,
                     sink);
  });
}

Answer Client::WarmEdges(const std::string& table, const std::string& family) {
  api::Lease lease(state_);
  return lease.Collect([&](client::ResultSink& sink) {
    admin::WarmEdges(*lease.cluster().Open(TableName(table)), family, lease.options, lease.stats,
                     sink);
  });
}

Answer Client::ClearCache(const std::string& table) {
  api::Lease lease(state_);
  return lease.Collect([&](client::ResultSink& sink) {
    admin::ClearCache(lease.cluster(), table.empty() ? "" : TableName(table), sink);
  });
}

void Client::AddPlugin(const std::string& table, const std::filesystem::path& file,
                       const std::string& name) {
  client::AddPlugin(api::Lease(state_).cluster(), TableName(table),
                    name.empty() ? file.stem().native() : name, client::ReadPlugin(file));
}

void Client::RemovePlugin(const std::string& table, const std::string& name) {
  client::RemovePlugin(api::Lease(state_).cluster(), TableName(table), name);
}

Answer Client::Plugins(const std::string& table) {
  api::Lease lease(state_);
  return lease.Collect(
      std::bind_front(admin::ListPlugins, lease.cluster().Open(TableName(table))->info()));
}

Answer Client::Triggers(const std::string& table) {
  api::Lease lease(state_);
  return lease.Collect(
      std::bind_front(admin::ListTriggers, lease.cluster().Open(TableName(table))->info()));
}

void Client::SwitchTriggers(const std::string& table, bool enabled,
                            const std::optional<std::string>& name) {
  client::SwitchTriggers(api::Lease(state_).cluster(), TableName(table), name, enabled);
}

void Client::CreateIndex(const std::string& table, const std::string& column) {
  api::Lease lease(state_);
  index::Build(lease.cluster(), index::Target::Of(TableName(table), column),
               index::BuildMode::kCreate, lease.options, lease.stats, [](const auto&) {});
}

void Client::RebuildIndex(const std::string& table, const std::string& column) {
  api::Lease lease(state_);
  index::Build(lease.cluster(), index::Target::Of(TableName(table), column),
               index::BuildMode::kRebuild, lease.options, lease.stats, [](const auto&) {});
}

IndexCounts Client::VerifyIndex(const std::string& table, const std::string& column) {
  api::Lease lease(state_);
  return index::Verify(lease.cluster(), index::Target::Of(TableName(table), column), lease.options,
                       lease.stats);
}

uint64_t Client::ShedIndex(const std::string& table, const std::string& column) {
  api::Lease lease(state_);
  return index::Shed(lease.cluster(), index::Target::Of(TableName(table), column), lease.options,
                     lease.stats);
}

void Client::DropIndex(const std::string& table, const std::string& column) {
  index::Drop(api::Lease(state_).cluster(), index::Target::Of(TableName(table), column));
}

}  // namespace harrow
