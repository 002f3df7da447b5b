#include "hbase/cluster.h"

#include <future>

#include "base/escape.h"
#include "hbase/bulk_writer.h"
#include "hbase/catalog.h"
#include "hbase/compaction.h"
#include "hbase/deploy.h"
#include "hbase/descriptor.h"
#include "hbase/indexes.h"
#include "hbase/labelled_cells.h"
#include "hbase/remote_table.h"
#include "hbase/replacement.h"
#include "hbase/row_changes.h"
#include "hbase/row_writer.h"
#include "host/errors.h"
#include "protocol/wire.h"

namespace harrow::hbase {
namespace {

harrow::pb::Schema SchemaOf(Session& session, const pb::TableDescriptor& table) {
  const auto id = GetAttribute(table, kSchemaAttribute);
  return id ? LoadSchema(session, *id) : harrow::pb::Schema();
}

void EditSchema(Session& session, pb::TableDescriptor& table,
                const std::function<void(harrow::pb::Schema&)>& change) {
  harrow::pb::Schema schema = SchemaOf(session, table);
  const std::string before = schema.SerializeAsString();
  change(schema);
  if (schema.SerializeAsString() == before) return;
  SetAttribute(table, kSchemaAttribute, SaveSchema(session, schema));
}

bool Suits(Session& session, const pb::TableDescriptor& table, const Import& import) {
  return std::ranges::count(table.families(), import.family, &pb::TableDescriptor::Family::name) >
             0 &&
         SchemaOf(session, table).SerializeAsString() == import.schema.SerializeAsString();
}

}  // namespace

std::string RemoteCluster::Identity() {
  return "the HBase cluster " + Retry(session_.rpc.deadline(), "the cluster's id",
                                      [&] { return session_.registry->ClusterId(); });
}

std::vector<std::string> RemoteCluster::ListTables() {
  std::vector<std::string> names = session_.master.ListTables();
  std::erase_if(
      names, [](const std::string& name) { return ParseTableName(name).space() == kOwnNamespace; });
  return names;
}

void RemoteCluster::Create(const std::string& table, const TableLayout& layout) {
  if (!Tolerate("TableExistsException", [&] {
        session_.master.Create(MakeDescriptor(table, layout.families), layout.splits);
      })) {
    FailTableExists(table);
  }
  session_.locator.Forget(table);
}

void RemoteCluster::Drop(const std::string& table) {
  if (!Tolerate("TableNotFoundException", [&] { session_.master.Drop(table); })) {
    FailNoTable(table, "HBase");
  }
  session_.locator.Forget(table);
  DropIndexTables(session_, table, {});
  session_.master.DropSnapshot(SnapshotOfOldRows(table));
}

std::unique_ptr<Table> RemoteCluster::Open(const std::string& table) {
  return std::make_unique<RemoteTable>(session_, table, Assumed(table));
}

std::optional<harrow::pb::Reply> RemoteCluster::Coordinate(const std::string& table,
                                                           const harrow::pb::Request& request) {
  const Shard region = session_.locator.Locate(table, FromWire(request.ranges(0))).at(0);
  harrow::pb::Reply reply;
  if (const auto reason = TryShim(table, [&] {
        reply = session_.locator.Watch(
            table, [&] { return session_.CallShim<harrow::pb::Reply>(region, "Run", request); });
      })) {
    Fail(Code::kNoPath, "{}", *reason);
  }
  return reply;
}

void RemoteCluster::Write(const std::string& table, std::span<const Mutation> rows) {
  RowWriter writer(session_, table);
  for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
    while (end != rows.end() && end->cell.row == first->cell.row) ++end;
    writer.Add({first, end});
  }
  if (Tolerate("NoSuchColumnFamilyException", [&] { writer.Flush(); })) return;
  const RemoteTable opened(session_, table);
  for (const Mutation& mutation : rows) CheckFamily(opened.info(), mutation.family);
  writer.Flush();  // The families are not known, so HBase's own message must do.
}

void RemoteCluster::Load(const std::string& table, const Import& import) {
  const auto adapt = [&](pb::TableDescriptor& descriptor) {
    if (std::ranges::count(descriptor.families(), import.family,
                           &pb::TableDescriptor::Family::name) == 0) {
      *descriptor.add_families() = MakeDescriptor(table, {{.name = import.family}}).families(0);
    }
    EditSchema(session_, descriptor, [&](harrow::pb::Schema& schema) {
      // One may have been made since the load began.
      const std::string saved = schema.declaration();
      schema = import.schema;
      if (import.keeps_declaration && !saved.empty()) schema.set_declaration(saved);
    });
  };
  RowSpool rows;
  const auto spool = [&] { import.for_each_row(std::bind_front(&RowSpool::Add, &rows)); };
  const std::optional<pb::TableDescriptor> found = session_.master.Describe(table);
  if (found && import.must_be_new) FailTableExists(table);
  if (found && !import.replace) {
    // Most appends change nothing, and need not wait for each other.
    std::future<void> altered;
    if (!Suits(session_, *found, import)) {
      altered = std::async(std::launch::async, [&] { Alter(session_, table, adapt); });
    }
    spool();
    if (altered.valid()) altered.get();
    BulkWriter writer(session_, table, import.watch);
    writer.Write(rows);
    return writer.Finish();
  }
  spool();
  Replacement replacement(session_, table);
  if (replacement.old() && !import.replace) FailTableExists(table);
  pb::TableDescriptor wanted = replacement.old().value_or(MakeDescriptor(table, {}));
  adapt(wanted);
  BulkWriter writer(session_, table, import.watch, [&] { replacement.lock().Check(); });
  replacement.Run("load", wanted,
                  replacement.old() ? std::nullopt : std::optional(SplitsFor(session_, rows)),
                  [&] { writer.Write(rows); });
  writer.Finish();  // Rows that triggers have rejected do not undo the others.
}

void RemoteCluster::Append(const std::string& table, const RowSeries& rows,
                           const LoadWatch& watch) {
  RowSpool spool;
  rows(std::bind_front(&RowSpool::Add, &spool));
  BulkWriter writer(session_, table, watch);
  writer.Write(spool);
  writer.Finish();
}

void RemoteCluster::ChangeSchema(const std::string& table,
                                 const std::function<void(harrow::pb::Schema&)>& change) {
  Alter(session_, table,
        [&](pb::TableDescriptor& descriptor) { EditSchema(session_, descriptor, change); });
}

// Not this machine's time: were its clock ahead, the cells would hide later writes.
int64_t RemoteCluster::TimeForChanges(const std::string& table) {
  if (ClusterHasLabels(session_)) {
    Fail(Code::kUnsupported,
         "the cluster has visibility labels, which a changed cell would lose: a client cannot see "
         "them");
  }
  const std::optional<int64_t> time = RemoteTable(session_, table).opened_ms();
  return time ? *time : session_.master.AwaitServerTime();
}

std::vector<ChangeOutcome> RemoteCluster::Change(const std::string& table,
                                                 std::span<const RowChange> changes,
                                                 bool maybe_made, Rejections& rejections) {
  return ChangeRows(session_, table, changes, maybe_made, rejections);
}

void RemoteCluster::Recover(const std::string& table) {
  const Replacement undoing(session_, table);
}

void RemoteCluster::Flush(const std::string& table) { FlushTable(session_, table); }

bool RemoteCluster::Compact(const std::string& table) { return CompactTable(session_, table); }

void RemoteCluster::AddPlugin(const std::string& table, const harrow::pb::Plugin& plugin,
                              const std::string& binary) {
  InstallPlugin(session_, table, plugin, binary);
}

void RemoteCluster::ChangePlugins(
    const std::string& table, const std::function<void(std::vector<harrow::pb::Plugin>&)>& change) {
  Alter(session_, table, [&](pb::TableDescriptor& descriptor) {
    std::vector<harrow::pb::Plugin> plugins = PluginsOf(descriptor);
    change(plugins);
    for (const harrow::pb::Plugin& plugin : plugins) SetPlugin(descriptor, plugin);
    if (HasEnabledTrigger(descriptor)) RequireShim(descriptor, "a trigger");
  });
}

void RemoteCluster::RemovePlugin(const std::string& table, const std::string& name) {
  Alter(session_, table, [&](pb::TableDescriptor& descriptor) { UnsetPlugin(descriptor, name); });
}

void RemoteCluster::ChangeIndexes(const std::string& table,
                                  const std::function<void(Indexes&)>& change) {
  AlterIndexes(session_, table, change);
}

void RemoteCluster::Shed(const harrow::pb::Index& index,
                         std::span<const harrow::pb::Shedding::Entry> entries) {
  ShedEntries(session_, index, entries);
}

// Through the shim if there is one, since only administrators may read the catalog.
std::string RemoteCluster::FetchPlugin(const std::string& table, const harrow::pb::Plugin& plugin) {
  harrow::pb::Task task;
  task.set_hash(plugin.hash());
  harrow::pb::Binary binary;
  const bool has_shim = !TryShim(table, [&] {
    session_.locator.ForEachRegion(table, KeyRange::Row(""), [&](const Shard& region) {
      binary = session_.CallShim<harrow::pb::Binary>(region, "Fetch", task);
      ThrowIfFailed(binary);
    });
  });
  return has_shim ? binary.bytes() : LoadBinary(session_, plugin.hash());
}

}  // namespace harrow::hbase
