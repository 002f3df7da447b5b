// The part of the API that makes, fills and changes tables.
#include "api/state.h"
#include "base/names.h"
#include "client/sweep.h"
#include "index/verify.h"
#include "io/csv_quoting.h"
#include "tasks/copy.h"
#include "tasks/edits.h"
#include "tasks/load.h"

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

tasks::Loading LoadingOf(const std::string& table, const std::filesystem::path& file,
                         const FileOptions& options, Deadline deadline, Loaded& result) {
  if (options.separator && !io::CanSeparate(*options.separator)) {
    Fail(Code::kInvalid, "a separator is an ASCII character, but no quote or line end");
  }
  if (options.escaped && options.raw_formulas) {
    Fail(Code::kInvalid, "set escaped or raw_formulas, but not both");
  }
  io::FileOptions reading{file,
                          options.encoding,
                          options.separator,
                          options.header_line,
                          options.nulls,
                          [&result](std::string_view note) { result.notes.emplace_back(note); }};
  reading.columns = options.columns;
  if (!options.quoting.empty()) reading.quoting = io::QuotingNamed(options.quoting);
  reading.totals = static_cast<io::Totals>(options.totals);
  if (options.escaped) reading.escapes = io::Escapes::kUndo;
  if (options.raw_formulas) reading.escapes = io::Escapes::kKeep;
  return {TableName(table), reading, options.mode == FileOptions::Mode::kAppend,
          options.mode == FileOptions::Mode::kReplace, deadline};
}

client::SweepTarget SweepTargetOf(const std::string& table, const CellChoice& cells) {
  client::SweepTarget target{
      TableName(table), {cells.range.start, cells.range.stop}, {}, cells.columns};
  if (!cells.where.empty()) target.where = sql::ParseCondition(cells.where);
  return target;
}

}  // namespace

std::vector<std::string> Client::Tables() { return Lease(*state_).cluster().ListTables(); }

void Client::Create(const std::string& table, const std::vector<std::string>& families,
                    const TableOptions& options) {
  const TableLayout layout =
      tasks::LayoutOf(families, options.splits, options.versions,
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
    return tasks::MutationOf(it.row, it.column, it.value, it.timestamp.value_or(kEndOfTime));
  });
  std::ranges::sort(rows, {}, [](const Mutation& it) {
    return std::tie(it.cell.row, it.family, it.cell.qualifier, it.cell.timestamp);
  });
  for (size_t i = 1; i < rows.size(); ++i) CheckIndependent(rows[i - 1], rows[i]);
  Lease(*state_).cluster().Write(TableName(table), rows);
}

Loaded Client::Load(const std::string& table, const std::filesystem::path& file,
                    const RowLayout& layout, const FileOptions& options) {
  io::StagingOptions staging{
      {.decimal_mark = layout.decimal_mark.value_or(0), .date_format = layout.date_format},
      layout.family,
      layout.key};
  if (layout.decimal_mark && layout.decimal_mark != '.' && layout.decimal_mark != ',') {
    Fail(Code::kInvalid, "the decimal mark is a point or a comma");
  }
  for (const auto& [column, type] : layout.types) staging.types[column] = io::KindNamed(type);
  for (const auto& [column, form] : layout.binary) {
    staging.binary[column] = &io::BinaryFormNamed(form);
  }
  Lease lease(*state_);
  Loaded result;
  result.count = tasks::LoadRows(
      lease.cluster(), LoadingOf(table, file, options, lease.options.deadline, result), staging);
  return result;
}

Loaded Client::LoadEdges(const std::string& table, const std::filesystem::path& file,
                         const EdgeLayout& layout, const FileOptions& options) {
  Lease lease(*state_);
  Loaded result;
  result.count = tasks::LoadEdges(
      lease.cluster(), LoadingOf(table, file, options, lease.options.deadline, result),
      {layout.from, layout.to, layout.label, layout.value, layout.both_ways});
  return result;
}

uint64_t Client::Copy(const std::string& table, Client& to, const CopyOptions& options) {
  Lease source(*state_);
  Lease target(*to.state_);
  return tasks::Copy(source.connection(), target.connection(),
                     {TableName(table), options.name.empty() ? "" : TableName(options.name),
                      options.jar, options.attach, options.replace},
                     source.options, source.stats);
}

Answer Client::Count(const std::string& table, const CellChoice& cells) {
  Lease lease(*state_);
  return lease.Collect([&](client::ResultSink& sink) {
    client::Sweep(lease.cluster(), SweepTargetOf(table, cells), client::SweepMode::kCount,
                  lease.options, lease.stats, sink);
  });
}

Answer Client::Purge(const std::string& table, const CellChoice& cells, bool dry_run) {
  Lease lease(*state_);
  return lease.Collect([&](client::ResultSink& sink) {
    client::Sweep(lease.cluster(), SweepTargetOf(table, cells),
                  dry_run ? client::SweepMode::kDryRun : client::SweepMode::kDelete, lease.options,
                  lease.stats, sink);
  });
}

}  // namespace harrow
