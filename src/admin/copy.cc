#include "admin/copy.h"

#include "base/value.h"
#include "column/wire_form.h"
#include "embedded/stored_table.h"
#include "hbase/bulk_writer.h"
#include "hbase/catalog.h"
#include "hbase/deploy.h"
#include "hbase/descriptor.h"
#include "hbase/indexes.h"
#include "hbase/replacement.h"
#include "host/errors.h"
#include "host/index_table.h"
#include "index/build.h"

namespace harrow::admin {
namespace {

using PluginBinaries = std::vector<std::pair<pb::Plugin, std::string>>;

constexpr size_t kPartBytes = 1 << 20;

// Returns the number of rows. A wide one goes in parts, since HBase limits the size of a call.
uint64_t CopyPage(const pb::Reply& page, RowSpool& spool) {
  uint64_t rows = 0;
  std::vector<Mutation> part;
  std::string_view row;
  size_t part_bytes = 0;
  ForEachCell(page.rows().batches(), [&](std::string_view family, const Cell& cell) {
    if (cell.row != row || part_bytes > kPartBytes) {
      spool.Add(std::exchange(part, {}));
      part_bytes = 0;
    }
    rows += std::exchange(row, cell.row) != cell.row ? 1 : 0;
    part.push_back({family, cell});
    part_bytes += sizeof cell + cell.row.size() + cell.qualifier.size() + cell.value.size();
  });
  spool.Add(part);
  return rows;
}

// `write` gets the rows in rounds, so that the temporary folder need not hold them all.
uint64_t CopyCells(Table& source, const std::function<void(const RowSpool&)>& write,
                   client::ReadOptions options, client::Stats& stats) {
  constexpr uint64_t kRoundBytes = 1 << 30;
  if (options.watch) {
    options.watch = [watch = options.watch](const Progress& it) {
      watch({"copying", it.rows, it.share});
    };
  }
  options.parallel = 1;
  options.memory_bytes = std::min(options.memory_bytes, 32 * kPartBytes);
  pb::Request request;
  request.set_versions(INT32_MAX);
  uint64_t rows = 0;
  std::optional<RowSpool> spool(std::in_place);
  client::FanOut(source, request, {KeyRange{}}, client::PageOrder::kByKey, options, stats,
                 [&](const pb::Reply& page) {
                   if (spool->bytes() >= kRoundBytes) {
                     write(*spool);
                     spool.emplace();
                   }
                   rows += CopyPage(page, *spool);
                   return true;
                 });
  write(spool.value());
  return rows;
}

[[noreturn]] void RefuseTaken(const std::string& name) {
  Fail(Code::kInvalid, "HBase has a table {} already; add --as NAME or --replace", Quote(name));
}

// Only what ties a table to its cluster is kept from one that is replaced.
hbase::pb::TableDescriptor DescriptorOfCopy(const embedded::TableEntry& source,
                                            const std::string& name, hbase::Session& session,
                                            const std::optional<hbase::pb::TableDescriptor>& old) {
  hbase::pb::TableDescriptor copy = hbase::MakeDescriptor(name, source.layout.families);
  for (const char* kept : {"OWNER", "hbase.rsgroup.name", "hbase.store.file-tracker.impl"}) {
    const auto value = old ? hbase::GetAttribute(*old, kept) : std::nullopt;
    if (value) hbase::SetAttribute(copy, kept, *value);
  }
  if (source.info.schema.ByteSizeLong() > 0) {
    hbase::SetAttribute(copy, hbase::kSchemaAttribute,
                        hbase::SaveSchema(session, source.info.schema));
  }
  return copy;
}

void ProveJar(hbase::Session& session, const hbase::pb::TableDescriptor& wanted) {
  try {
    hbase::ProveShim(session, wanted);
  } catch (const Error& error) {
    Fail(error.code(), "{}; --no-attach copies a table that has no plugin or index", error.what());
  }
}

// A large table has more regions than split keys.
std::vector<std::string> SplitsOfCopy(Table& source) {
  std::vector<std::string> splits;
  for (const Shard& region : source.LocateRegions({})) {
    if (!region.range.start.empty()) splits.push_back(region.range.start);
  }
  return splits;
}

// Returns the number of rows.
uint64_t CopyTable(embedded::StoredTable& source, const PluginBinaries& plugins, Connection& to,
                   const std::string& name, const Copying& copying,
                   const client::ReadOptions& options, client::Stats& stats) {
  hbase::Session& session = *to.session();
  hbase::Replacement replacement(session, name);
  if (replacement.old() && !copying.replace) RefuseTaken(name);
  hbase::pb::TableDescriptor wanted =
      DescriptorOfCopy(source.entry(), name, session, replacement.old());
  hbase::pb::TableDescriptor attached = wanted;
  if (copying.attach) hbase::SetShim(attached, hbase::JarUri(copying.jar));
  // A table that is there is not touched in vain. A new one must exist to have its servers.
  if (copying.attach && replacement.old()) ProveJar(session, attached);
  uint64_t rows = 0;
  replacement.Run("copy", wanted, SplitsOfCopy(source), [&] {
    if (copying.attach && !replacement.old()) ProveJar(session, attached);
    const auto attach = [&](hbase::pb::TableDescriptor& descriptor) {
      if (copying.attach) hbase::SetShim(descriptor, hbase::JarUri(copying.jar));
    };
    hbase::BulkWriter writer(session, name, {options.watch, copying.way},
                             [&] { replacement.lock().Check(); });
    const auto write = [&](const RowSpool& spool) {
      if (hbase::BulkWriter::IsLarge(spool)) hbase::Alter(session, replacement.lock(), attach);
      writer.Write(spool);
    };
    rows = CopyCells(source, write, options, stats);
    writer.Finish();
    // After the rows, which have been through the triggers already.
    for (const auto& [plugin, binary] : plugins) {
      hbase::ProvePlugin(session, attached, plugin, binary);
    }
    hbase::Alter(session, replacement.lock(), [&](hbase::pb::TableDescriptor& descriptor) {
      attach(descriptor);
      for (const auto& [plugin, binary] : plugins) hbase::SetPlugin(descriptor, plugin);
    });
  });
  hbase::DropIndexTables(session, name, {});
  return rows;
}

void CopyIndexes(const TableInfo& source, Cluster& target, const std::string& name,
                 const client::ReadOptions& options) {
  for (const pb::Index& it : source.indexes) {
    if (it.state() != pb::Index::READY) continue;
    client::Stats unused;
    try {
      index::Build(target, {name, it.family(), it.qualifier()}, index::BuildMode::kCreate,
                   {{}, {}, options.deadline, options.watch}, unused, [](const auto&) {});
    } catch (const Error& error) {
      Fail(error.code(), "the rows are all copied, but `harrow index create {} {}` has failed: {}",
           name, Escape(ColumnOf(it)), error.what());
    }
  }
}

}  // namespace

uint64_t Copy(Connection& from, Connection& to, const Copying& copying,
              const client::ReadOptions& options, client::Stats& stats) {
  if (from.session() != nullptr || to.session() == nullptr) {
    Fail(Code::kUsage, "a copy goes from an embedded store (--store) to HBase (--to)");
  }
  const std::unique_ptr<Table> source = from.cluster().Open(copying.table);
  const TableInfo& info = source->info();
  if (!copying.attach && (!info.plugins.empty() || !info.indexes.empty())) {
    Fail(Code::kInvalid, "table {} has a plugin or an index, so its copy needs the shim",
         Quote(info.name));
  }
  auto& stored = dynamic_cast<embedded::StoredTable&>(*source);
  stored.RefuseTags(kGrantTags | kTtlTags);  // The copy would be without them.
  PluginBinaries plugins;
  for (const pb::Plugin& plugin : info.plugins) {
    plugins.emplace_back(plugin, from.cluster().FetchPlugin(info.name, plugin));
  }
  const std::string name = copying.name.empty() ? info.name : copying.name;
  // What a copy into a new table has left is nobody's.
  if (const auto old = to.session()->master.Describe(name);
      old && hbase::UnfinishedMark(*old) != "") {
    if (!copying.replace) RefuseTaken(name);
    if (copying.confirm) copying.confirm("replace " + Quote(name));
    to.SetDeadline(options.deadline);  // Asking starts the time anew.
  }
  const uint64_t rows = CopyTable(stored, plugins, to, name, copying, options, stats);
  CopyIndexes(info, to.cluster(), name, options);
  return rows;
}

}  // namespace harrow::admin
