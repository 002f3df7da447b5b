#include "hbase/cluster.h"

#include <thread>

#include "hbase/catalog.h"
#include "hbase/deploy.h"
#include "hbase/descriptor.h"
#include "hbase/indexes.h"
#include "hbase/remote_table.h"
#include "hbase/row_writer.h"
#include "host/errors.h"
#include "host/wire.h"

namespace harrow::hbase {
namespace {

template <class Result = pb::Empty>
Result CallRegion(Rpc& rpc, const Shard& region, std::string_view method, bool flag) {
  pb::RegionCall call;
  NameRegion(region.region, call.mutable_region());
  if (flag) call.set_flag(true);
  return rpc.Call<Result>({region.server, kAdminService, method}, call);
}

}  // namespace

std::vector<std::string> RemoteCluster::ListTables() {
  std::vector<std::string> names = session_.master.ListTables();
  std::erase_if(
      names, [](const std::string& name) { return ParseTableName(name).space() == kOwnNamespace; });
  return names;
}

void RemoteCluster::Create(const pb::TableDescriptor& table,
                           const std::vector<std::string>& splits) {
  const std::string name = NameOf(table.table());
  if (!Tolerate("TableExistsException", [&] { session_.master.Create(table, splits); })) {
    FailTableExists(name);
  }
  session_.locator.Forget(name);
}

void RemoteCluster::Create(const std::string& table, const TableLayout& layout) {
  Create(MakeDescriptor(table, layout.families), layout.splits);
}

void RemoteCluster::Drop(const std::string& table) {
  if (!Tolerate("TableNotFoundException", [&] { session_.master.Drop(table); })) {
    FailNoTable(table, "HBase");
  }
  session_.locator.Forget(table);
  DropIndexTables(session_, table, {});
}

std::unique_ptr<Table> RemoteCluster::Open(const std::string& table) {
  return std::make_unique<RemoteTable>(session_, table, Assumed(table));
}

std::optional<harrow::pb::Reply> RemoteCluster::Coordinate(const std::string& table,
                                                           const harrow::pb::Request& request) {
  const Shard region = session_.locator.Locate(table, FromWire(request.ranges(0))).at(0);
  harrow::pb::Reply reply;
  if (!Tolerate("UnknownProtocolException", [&] {
        reply = session_.locator.Watch(
            table, [&] { return session_.CallShim<harrow::pb::Reply>(region, "Run", request); });
      })) {
    Fail(Code::kNoPath, "table {} has no shim", Quote(table));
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
  std::optional<pb::TableDescriptor> descriptor = session_.master.Describe(table);
  const bool exists = descriptor.has_value();
  const pb::TableDescriptor fresh = MakeDescriptor(table, {{.name = import.family}});
  if (!exists) descriptor = fresh;
  const bool adds_family = std::ranges::none_of(
      descriptor->families(), [&](const auto& family) { return family.name() == import.family; });
  if (adds_family) *descriptor->add_families() = fresh.families(0);
  const auto saved = GetAttribute(*descriptor, kSchemaAttribute);
  const bool retypes = (saved ? LoadSchema(session_, *saved).SerializeAsString() : "") !=
                       import.schema.SerializeAsString();
  if (retypes) SetAttribute(*descriptor, kSchemaAttribute, SaveSchema(session_, import.schema));
  if (!exists) Create(*descriptor, {});
  if (exists && (adds_family || retypes)) session_.master.Modify(*descriptor);
  if (exists && import.replace) session_.master.Truncate(table);

  RowWriter writer(session_, table);
  import.for_each_row(std::bind_front(&RowWriter::Add, &writer));
  writer.Flush();
}

void RemoteCluster::Flush(const std::string& table) {
  session_.locator.ForEachRegion(table, {}, [&](const Shard& region) {
    CallRegion(session_.rpc, region, "FlushRegion", false);
  });
}

void RemoteCluster::Compact(const std::string& table) {
  constexpr std::chrono::milliseconds kPollInterval{50};
  Flush(table);
  session_.locator.ForEachRegion(table, {}, [&](const Shard& region) {
    CallRegion(session_.rpc, region, "CompactRegion", true);
  });
  session_.locator.ForEachRegion(table, {}, [&](const Shard& region) {
    while (CallRegion<pb::RegionStatus>(session_.rpc, region, "GetRegionInfo", true).compaction() !=
           0) {
      session_.rpc.deadline().Check();
      std::this_thread::sleep_for(kPollInterval);
    }
  });
}

void RemoteCluster::AddPlugin(const std::string& table, const harrow::pb::Plugin& plugin,
                              const std::string& binary) {
  InstallPlugin(session_, table, plugin, binary);
}

void RemoteCluster::ChangePlugins(
    const std::string& table, const std::function<void(std::vector<harrow::pb::Plugin>&)>& change) {
  pb::TableDescriptor descriptor = RequireDescriptor(session_, table);
  std::vector<harrow::pb::Plugin> plugins = PluginsOf(descriptor);
  change(plugins);
  for (const harrow::pb::Plugin& plugin : plugins) SetPlugin(descriptor, plugin);
  if (HasEnabledTrigger(descriptor)) RequireShim(descriptor, "a trigger");
  session_.master.Modify(descriptor);
}

void RemoteCluster::RemovePlugin(const std::string& table, const std::string& name) {
  pb::TableDescriptor descriptor = RequireDescriptor(session_, table);
  UnsetPlugin(descriptor, name);
  session_.master.Modify(descriptor);
}

void RemoteCluster::ChangeIndexes(const std::string& table,
                                  const std::function<void(Indexes&)>& change) {
  AlterIndexes(session_, table, change);
}

void RemoteCluster::Declare(const std::string& table, const std::string& declaration) {
  pb::TableDescriptor descriptor = RequireDescriptor(session_, table);
  const auto saved = GetAttribute(descriptor, kSchemaAttribute);
  harrow::pb::Schema schema = saved ? LoadSchema(session_, *saved) : harrow::pb::Schema();
  if (schema.declaration() == declaration) return;
  schema.set_declaration(declaration);
  SetAttribute(descriptor, kSchemaAttribute, SaveSchema(session_, schema));
  session_.master.Modify(descriptor);
}

// Through the shim if there is one, since only administrators may read the catalog.
std::string RemoteCluster::FetchPlugin(const std::string& table, const harrow::pb::Plugin& plugin) {
  harrow::pb::Task task;
  task.set_hash(plugin.hash());
  harrow::pb::Binary binary;
  const bool has_shim = Tolerate("UnknownProtocolException", [&] {
    session_.locator.ForEachRegion(table, KeyRange::Row(""), [&](const Shard& region) {
      binary = session_.CallShim<harrow::pb::Binary>(region, "Fetch", task);
      ThrowIfFailed(binary);
    });
  });
  return has_shim ? binary.bytes() : LoadBinary(session_, plugin.hash());
}

}  // namespace harrow::hbase
