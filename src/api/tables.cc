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
                        const FileOptions& options, Deadline deadline, Loaded& result) {
  if (options.separator && !load::CanSeparate(*options.separator)) {
    Fail(Code::kInvalid, "a separator is an ASCII character, but no quote or line end");
  }
  if (options.escaped && options.raw_formulas) {
    Fail(Code::kInvalid, "set escaped or raw_formulas, but not both");
  }
  load::FileOptions reading{file,
                            options.encoding,
                            options.separator,
                            options.header_line,
                            options.nulls,
                            [&result](std::string_view note) { result.notes.emplace_back(note); }};
  reading.columns = options.columns;
  if (!options.quoting.empty()) reading.quoting = load::QuotingNamed(options.quoting);
  reading.totals = static_cast<load::Totals>(options.totals);
  if (options.escaped) reading.escapes = load::Escapes::kUndo;
  if (options.raw_formulas) reading.escapes = load::Escapes::kKeep;
  return {TableName(table), reading, options.mode == FileOptions::Mode::kAppend,
          options.mode == FileOptions::Mode::kReplace, deadline};
}

client::BulkTarget BulkTargetOf(const std::string& table, const CellChoice& cells) {
  client::BulkTarget target{
      TableName(table), {cells.range.start, cells.range.stop}, {}, cells.columns};
  if (!cells.where.empty()) target.where = sql::ParseCondition(cells.where);
  return target;
}

}  // namespace

std::vector<std::string> Client::Tables() { return Lease(*state_).cluster().ListTables(); }

void Client::Create(const std::string& table, const std::vector<std::string>& families,
                    const TableOptions& options) {
  const TableLayout layout =
      admin::LayoutOf(families, options.splits, options.versions,
                      options.ttl ? std::optional(options.ttl->count()) : std::nullopt);
  Lease(*state_).cluster().Create(TableName(table), layout);
}

void Client::Flush(const std::string& table) { Lease(*state_).cluster().Flush(TableName(table)); }
void Client::Compact(const std::string& table) {
  Lease lease(*state_);
  index::CompactAndShed(lease.cluster(), TableName(table), lease.options, lease.stats);
}
void Client::Drop(const std::string& table) { Lease(*state_).cluster().Drop(TableName(table)); }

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
  Lease(*state_).cluster().Write(TableName(table), rows);
}

Loaded Client::Load(const std::string& table, const std::filesystem::path& file,
                    const RowLayout& layout, const FileOptions& options) {
  load::StagingOptions staging{
      {.decimal_mark = layout.decimal_mark.value_or(0), .date_format = layout.date_format},
      layout.family,
      layout.key};
  if (layout.decimal_mark && layout.decimal_mark != '.' && layout.decimal_mark != ',') {
    Fail(Code::kInvalid, "the decimal mark is a point or a comma");
  }
  for (const auto& [column, type] : layout.types) staging.types[column] = load::KindNamed(type);
  for (const auto& [column, form] : layout.binary) {
    staging.binary[column] = &load::BinaryFormNamed(form);
  }
  Lease lease(*state_);
  Loaded result;
  result.count = load::LoadRows(
      lease.cluster(), LoadingOf(table, file, options, lease.options.deadline, result), staging);
  return result;
}

Loaded Client::LoadEdges(const std::string& table, const std::filesystem::path& file,
                         const EdgeLayout& layout, const FileOptions& options) {
  Lease lease(*state_);
  Loaded result;
  result.count = load::LoadEdges(
      lease.cluster(), LoadingOf(table, file, options, lease.options.deadline, result),
      {layout.from, layout.to, layout.label, layout.value, layout.both_ways});
  return result;
}

uint64_t Client::Copy(const std::string& table, Client& to, const CopyOptions& options) {
  Lease source(*state_);
  Lease target(*to.state_);
  return admin::Copy(source.connection(), target.connection(),
                     {TableName(table), options.name.empty() ? "" : TableName(options.name),
                      options.jar, options.attach, options.replace},
                     source.options, source.stats);
}

Answer Client::Count(const std::string& table, const CellChoice& cells) {
  Lease lease(*state_);
  return lease.Collect([&](client::ResultSink& sink) {
    client::BulkDelete(lease.cluster(), BulkTargetOf(table, cells), client::BulkMode::kCount,
                       lease.options, lease.stats, sink);
  });
}

Answer Client::Purge(const std::string& table, const CellChoice& cells, bool dry_run) {
  Lease lease(*state_);
  return lease.Collect([&](client::ResultSink& sink) {
    client::BulkDelete(lease.cluster(), BulkTargetOf(table, cells),
                       dry_run ? client::BulkMode::kDryRun : client::BulkMode::kDelete,
                       lease.options, lease.stats, sink);
  });
}

}  // namespace harrow
