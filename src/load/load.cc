#include "load/load.h"

#include "base/calendar.h"
#include "base/names.h"
#include "client/read.h"
#include "host/errors.h"
#include "load/binary_declaration.h"
#include "walk/label.h"

namespace harrow::load {
namespace {

std::unique_ptr<Table> OpenIfPresent(Cluster& cluster, const Loading& loading) {
  if (loading.replace()) cluster.Recover(loading.table);
  for (bool recovered = loading.replace() || loading.append();; recovered = true) {
    try {
      return cluster.Open(loading.table);
    } catch (const Error& error) {
      if (error.code() == Code::kNotFound) return nullptr;
      if (error.code() != Code::kUnfinished || recovered) throw;
    }
    cluster.Recover(loading.table);
  }
}

// A load of edges looks only at the table's edges, and any other load only at the rest.
void PrepareToJoin(const Loading& loading, Table& existing, bool edges) {
  pb::Request own;
  pb::Request others;
  for (const std::string& family : existing.info().families) {
    ((family == walk::kEdgeFamily) == edges ? own : others).add_families(family);
  }
  const auto holds = [&](const pb::Request& part) {
    return (!part.families().empty() || existing.info().families.empty()) &&
           client::HasRows(existing, client::ReadOptions::Until(loading.deadline), part);
  };
  const std::string_view noun = edges ? "edges" : "rows";
  if (loading.replace() && !others.families().empty() && holds(others)) {
    Fail(Code::kInvalid,
         "--replace would also remove the family {}; `harrow purge` empties only the families "
         "that you name",
         Quote(others.families(0)));
  }
  if (loading.replace() && loading.confirm) {
    loading.confirm(fmt::format("replace all {} of {}", noun, Quote(loading.table)));
  }
  if (!loading.replace() && !loading.append() && holds(own)) {
    Fail(Code::kInvalid, "table {} already holds {}; add --append or --replace",
         Quote(loading.table), noun);
  }
}

// Reads the names of the layout's types and forms.
StagingOptions StagingFor(const RowLayout& layout) {
  if (layout.decimal_mark && layout.decimal_mark != '.' && layout.decimal_mark != ',') {
    Fail(Code::kInvalid, "the decimal mark is a point or a comma");
  }
  StagingOptions staging{
      {.decimal_mark = layout.decimal_mark.value_or(0), .date_format = layout.date_format},
      layout.family,
      layout.key};
  for (const auto& [column, type] : layout.types) staging.types[column] = TypeNamed(type);
  for (const auto& [column, form] : layout.binary) staging.binary[column] = &BinaryFormNamed(form);
  return staging;
}

// ImportTsv lists columns as HBASE_ROW_KEY,family:qualifier,...
void TakeImportTsvColumns(std::vector<std::string>& columns, StagingOptions& staging) {
  constexpr const char* kRowKey = "HBASE_ROW_KEY";
  if (std::ranges::count(columns, kRowKey) == 0) return;
  if (staging.key.empty()) staging.key = {kRowKey};
  for (std::string& column : columns) {
    if (column == kRowKey) continue;
    const size_t colon = column.find(':');
    if (colon == std::string::npos && column.starts_with("HBASE_")) {
      Fail(Code::kUnsupported, "of ImportTsv's own columns, only {} is supported", kRowKey);
    }
    if (colon == std::string::npos) continue;
    if (staging.family.empty()) staging.family = column.substr(0, colon);
    if (staging.family != column.substr(0, colon)) {
      Fail(Code::kUnsupported,
           "a load writes one family, so {} needs a load of its own, with --append", Quote(column));
    }
    column.erase(0, colon + 1);
  }
}

}  // namespace

uint64_t LoadRows(Cluster& cluster, const Loading& loading, const RowLayout& layout) {
  StagingOptions staging = StagingFor(layout);
  InputFile file = loading.file;
  TakeImportTsvColumns(file.columns, staging);
  if (!staging.date_format.empty()) CheckTimeFormat(staging.date_format, FormatUse::kParse);
  const std::unique_ptr<Table> existing = OpenIfPresent(cluster, loading);
  std::vector<std::string> families;
  if (existing) families = existing->info().families;
  std::erase(families, walk::kEdgeFamily);
  if (staging.family.empty()) staging.family = families.size() == 1 ? families[0] : "d";
  CheckFamilyName(staging.family);
  if (!families.empty()) CheckFamily(existing->info(), staging.family);
  if (existing) PrepareToJoin(loading, *existing, false);
  if (existing && loading.append()) {
    staging.saved = existing->info().schema;
    staging.joins_rows = !staging.saved->key().empty() ||
                         client::HasRows(*existing, client::ReadOptions::Until(loading.deadline));
  }

  StagedFile staged(file, staging);
  pb::Schema schema = staged.schema();
  const std::string saved = existing ? existing->info().schema.declaration() : "";
  const std::string declaration = DeclareBinary(loading.table, saved, staging, staged.columns());
  if (!declaration.empty()) schema.set_declaration(declaration);
  cluster.Load(loading.table, {staging.family,
                               schema,
                               loading.replace(),
                               std::bind_front(&StagedFile::ForEachRow, &staged),
                               declaration == saved,
                               false,
                               {loading.file.watch, loading.way}});
  return staged.rows();
}

uint64_t LoadEdges(Cluster& cluster, const Loading& loading, const EdgeLayout& columns) {
  const std::unique_ptr<Table> existing = OpenIfPresent(cluster, loading);
  if (existing) PrepareToJoin(loading, *existing, true);
  StagedEdges staged(loading.file, columns);
  cluster.Load(loading.table, {std::string(walk::kEdgeFamily),
                               existing ? existing->info().schema : pb::Schema(),
                               loading.replace(),
                               std::bind_front(&StagedEdges::ForEachRow, &staged),
                               true,
                               false,
                               {loading.file.watch, loading.way}});
  return staged.edges();
}

}  // namespace harrow::load
