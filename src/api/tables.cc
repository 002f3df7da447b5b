// The part of the API that makes, fills and changes tables.
#include "admin/copy.h"
#include "admin/edits.h"
#include "api/state.h"
#include "base/names.h"
#include "client/bulk_delete.h"
#include "index/verify.h"
#include "load/csv_quoting.h"
#include "load/load.h"

namespace harrow {
namespace {

// Their order within a row would count on one host and not on another.
void CheckIndependent(const Mutation& a, const Mutation& b) {
  const bool mixed = (a.cell.type == CellType::kPut) != (b.cell.type == CellType::kPut);
  if (a.cell.row != b.cell.row || (!mixed && !a.family.empty() &&
                                   std::tie(a.family, a.cell.qualifier, a.cell.timestamp) !=
                                       std::tie(b.family, b.cell.qualifier, b.cell.timestamp))) {
    return;
  }
  Fail(Code::kInvalid, "row {} has puts beside deletes, or edits that overlap; write them in turn",
       Quote(a.cell.row));
}

load::Loading LoadingOf(const std::string& table, const std::filesystem::path& file,
                        const FileOptions& options, api::Lease& lease, Loaded& result) {
  if (options.separator && !load::CanSeparate(*options.separator)) {
    Fail(Code::kInvalid, "a separator is an ASCII character, but no quote or line end");
  }
  if (options.escaped && options.raw_formulas) {
    Fail(Code::kInvalid, "set escaped or raw_formulas, but not both");
  }
  if (!options.quoting.empty()) load::QuotingNamed(options.quoting);
  const auto note = [&](std::string_view text) { lease.Note(result.notes.emplace_back(text)); };
  return {TableName(table),
          {options, file, note, lease.options.watch},
          lease.options.deadline,
          std::bind_front(&api::Lease::Confirm, &lease),
          lease.way()};
}

// `load` is load::LoadRows or load::LoadEdges.
template <class Layout>
Loaded LoadWith(uint64_t (*load)(Cluster&, const load::Loading&, const Layout&), api::Lease lease,
                const std::string& table, const std::filesystem::path& file,
                ArrowArrayStream* stream, const Layout& layout, const FileOptions& options) {
  Loaded result;
  load::Loading loading = LoadingOf(table, file, options, lease, result);
  loading.file.stream = stream;
  result.count = load(lease.cluster(), loading, layout);
  return result;
}

client::BulkTarget BulkTargetOf(const std::string& table, const CellChoice& cells) {
  client::BulkTarget target{
      TableName(table), {cells.range.start, cells.range.stop}, {}, cells.columns};
  if (!cells.where.empty()) target.where = sql::ParseCondition(cells.where);
  return target;
}

}  // namespace

std::vector<std::string> Client::Tables() { return api::Lease(state_).cluster().ListTables(); }

void Client::Create(const std::string& table, const std::vector<std::string>& families,
                    const TableOptions& options) {
  const TableLayout layout =
      admin::LayoutOf(families, options.splits, options.versions,
                      options.ttl ? std::optional(options.ttl->count()) : std::nullopt);
  api::Lease(state_).cluster().Create(TableName(table), layout);
}

void Client::Flush(const std::string& table) {
  api::Lease(state_).cluster().Flush(TableName(table));
}
void Client::Compact(const std::string& table) {
  api::Lease lease(state_);
  index::CompactAndShed(lease.cluster(), TableName(table), lease.options, lease.stats);
  for (const std::string& note : lease.stats.notes) lease.Note(note);
}

void Client::Drop(const std::string& table) {
  api::Lease lease(state_);
  lease.Confirm("drop " + Quote(TableName(table)));
  lease.cluster().Drop(TableName(table));
}

void Client::Write(const std::string& table, const std::vector<Edit>& edits) {
  if (edits.empty()) return;
  std::vector<Mutation> rows;
  std::ranges::transform(edits, std::back_inserter(rows), [](const Edit& it) {
    return admin::MutationOf(it.row, it.column, it.value, it.timestamp.value_or(kEndOfTime));
  });
  std::ranges::sort(rows, {}, [](const Mutation& it) {
    return std::tie(it.cell.row, it.family, it.cell.qualifier, it.cell.timestamp);
  });
  for (size_t i = 1; i < rows.size(); ++i) CheckIndependent(rows[i - 1], rows[i]);
  api::Lease(state_).cluster().Write(TableName(table), rows);
}

Loaded Client::Load(const std::string& table, const std::filesystem::path& file,
                    const RowLayout& layout, const FileOptions& options) {
  return LoadWith(load::LoadRows, api::Lease(state_), table, file, nullptr, layout, options);
}

Loaded Client::Load(const std::string& table, ArrowArrayStream& rows, const RowLayout& layout,
                    const FileOptions& options) {
  return LoadWith(load::LoadRows, api::Lease(state_), table, {}, &rows, layout, options);
}

Loaded Client::LoadEdges(const std::string& table, const std::filesystem::path& file,
                         const EdgeLayout& layout, const FileOptions& options) {
  return LoadWith(load::LoadEdges, api::Lease(state_), table, file, nullptr, layout, options);
}

Loaded Client::LoadEdges(const std::string& table, ArrowArrayStream& rows, const EdgeLayout& layout,
                         const FileOptions& options) {
  return LoadWith(load::LoadEdges, api::Lease(state_), table, {}, &rows, layout, options);
}

uint64_t Client::Copy(const std::string& table, Client& to, const CopyOptions& options) {
  api::Lease source(state_);
  api::Lease target(to.state_);
  const auto confirm = [&](const std::string& action) {
    target.Confirm(action);
    source.StartClock();
  };
  admin::Copying copying{options, TableName(table), confirm, source.way()};
  if (!options.name.empty()) copying.name = TableName(options.name);
  return admin::Copy(source.connection(), target.connection(), copying, source.options,
                     source.stats);
}

Answer Client::Count(const std::string& table, const CellChoice& cells) {
  api::Lease lease(state_);
  return lease.Collect([&](client::ResultSink& sink) {
    client::BulkDelete(lease.cluster(), BulkTargetOf(table, cells), client::BulkMode::kCount,
                       lease.options, lease.stats, sink);
  });
}

Answer Client::Purge(const std::string& table, const CellChoice& cells, bool dry_run) {
  const client::BulkTarget target = BulkTargetOf(table, cells);
  api::Lease lease(state_);
  if (!dry_run) lease.Confirm("delete from " + Quote(target.table));
  return lease.Collect([&](client::ResultSink& sink) {
    client::BulkDelete(lease.cluster(), target,
                       dry_run ? client::BulkMode::kDryRun : client::BulkMode::kDelete,
                       lease.options, lease.stats, sink);
  });
}

}  // namespace harrow
