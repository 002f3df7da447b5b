#include "embedded/catalog.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/escape.h"
#include "base/retry.h"
#include "embedded/migration.h"
#include "embedded/page_checksums.h"

namespace harrow::embedded {
namespace {

constexpr std::array kDefinitions = {
    "CREATE TABLE clock (sequence INTEGER NOT NULL, earliest_ms INTEGER NOT NULL)",
    "INSERT INTO clock VALUES (0, 0)",
    "CREATE TABLE tables (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE,"
    " schema BLOB NOT NULL DEFAULT x'')",
    "CREATE TABLE families (table_id INTEGER NOT NULL, name BLOB NOT NULL,"
    " versions INTEGER NOT NULL, ttl_ms INTEGER NOT NULL, PRIMARY KEY (table_id, name))",
    "CREATE TABLE splits (table_id INTEGER NOT NULL, key BLOB NOT NULL, PRIMARY KEY (table_id, "
    "key))",
    "CREATE TABLE files (id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, family BLOB NOT NULL)",
    "CREATE TABLE cells (table_id INTEGER NOT NULL, family BLOB NOT NULL, row BLOB NOT NULL,"
    " qualifier BLOB NOT NULL, timestamp INTEGER NOT NULL, type INTEGER NOT NULL,"
    " sequence INTEGER NOT NULL, value BLOB NOT NULL)",
    "CREATE TABLE plugins (table_id INTEGER NOT NULL, name BLOB NOT NULL, entry BLOB NOT NULL,"
    " binary BLOB NOT NULL, PRIMARY KEY (table_id, name))",
    "CREATE TABLE indexes (table_id INTEGER NOT NULL, position INTEGER NOT NULL,"
    " entry BLOB NOT NULL, PRIMARY KEY (table_id, position))",
};

}  // namespace

Catalog::Catalog(const std::filesystem::path& path) : database_(path) {
  database_.Execute("PRAGMA synchronous = FULL");
  if (database_.Number("PRAGMA user_version") == 0) Initialise();
  Migrate(database_);
}

void Catalog::Commit(const std::function<void()>& work) const {
  Transaction transaction = Begin(Transaction::kWrite);
  work();
  transaction.Commit();
}

void Catalog::Initialise() {
  database_.ReserveChecksums();
  Transaction transaction = Begin(Transaction::kWrite);
  if (database_.Number("PRAGMA user_version") != 0) return;  // Another process was first.
  for (const char* definition : kDefinitions) database_.Execute(definition);
  database_.Execute(fmt::format("PRAGMA user_version = {}", kChecksumFormat));
  transaction.Commit();
}

std::vector<std::string> Catalog::TableNames() const {
  std::vector<std::string> names;
  for (auto rows = database_.Query("SELECT name FROM tables ORDER BY 1"); rows.Step();) {
    names.push_back(rows.Bytes(0));
  }
  return names;
}

std::vector<std::string> Catalog::TablesWithFiles(size_t at_least) const {
  std::vector<std::string> names;
  auto rows = database_.Query(
      "SELECT name FROM tables WHERE id IN"
      " (SELECT table_id FROM files GROUP BY 1 HAVING count(*) >= ?)",
      static_cast<int64_t>(at_least));
  while (rows.Step()) names.push_back(rows.Bytes(0));
  return names;
}

std::optional<TableEntry> Catalog::Find(const std::string& name) const {
  auto found = database_.Query("SELECT id, schema FROM tables WHERE name = ?", name);
  if (!found.Step()) return {};
  TableEntry table;
  table.id = found.Int(0);
  table.info.name = name;
  table.info.schema = ParseMessage<pb::Schema>(found.Bytes(1), "the saved schema");
  const auto select = [&](const char* columns, const char* from) {
    return database_.Query(
        fmt::format("SELECT {} FROM {} WHERE table_id = ? ORDER BY 1", columns, from), table.id);
  };
  for (auto rows = select("name, versions, ttl_ms", "families"); rows.Step();) {
    table.info.families.push_back(rows.Bytes(0));
    table.layout.families.push_back(
        {.name = rows.Bytes(0), .versions = static_cast<int>(rows.Int(1)), .ttl_ms = rows.Int(2)});
  }
  for (auto rows = select("key", "splits"); rows.Step();) {
    table.layout.splits.push_back(rows.Bytes(0));
  }
  for (auto rows = select("name, entry", "plugins"); rows.Step();) {
    table.info.plugins.push_back(ParseMessage<pb::Plugin>(rows.Bytes(1), "a plugin's entry"));
  }
  for (auto rows = select("id, family", "files"); rows.Step();) {
    const auto& families = table.info.families;
    const auto family = std::ranges::find(families, rows.Bytes(1));
    if (family == families.end()) Fail(Code::kCorrupt, "file {} has no family", rows.Int(0));
    table.files.push_back({rows.Int(0), static_cast<size_t>(family - families.begin())});
  }
  for (auto rows = select("position, entry", "indexes"); rows.Step();) {
    table.info.indexes.push_back(ParseMessage<pb::Index>(rows.Bytes(1), "an index's entry"));
  }
  return table;
}

int64_t Catalog::AddTable(const std::string& name, const TableLayout& layout) {
  const int64_t id = database_.Number("INSERT INTO tables (name) VALUES (?) RETURNING id", name);
  for (const Family& family : layout.families) AddFamily(id, family);
  for (const std::string& key : layout.splits) {
    database_.Execute("INSERT INTO splits VALUES (?, ?)", id, key);
  }
  return id;
}

void Catalog::AddFamily(int64_t table, const Family& family) {
  database_.Execute("INSERT INTO families VALUES (?, ?, ?, ?)", table, family.name, family.versions,
                    family.ttl_ms);
}

void Catalog::SetSchema(int64_t table, const pb::Schema& schema) {
  database_.Execute("UPDATE tables SET schema = ? WHERE id = ?", schema.SerializeAsString(), table);
}

void Catalog::RemoveRows(int64_t table) {
  database_.Execute("DELETE FROM files WHERE table_id = ?", table);
  database_.Execute("DELETE FROM cells WHERE table_id = ?", table);
}

void Catalog::RemoveTable(int64_t table) {
  RemoveRows(table);
  SetIndexes(table, {});
  database_.Execute("DELETE FROM families WHERE table_id = ?", table);
  database_.Execute("DELETE FROM splits WHERE table_id = ?", table);
  database_.Execute("DELETE FROM plugins WHERE table_id = ?", table);
  database_.Execute("DELETE FROM tables WHERE id = ?", table);
}

void Catalog::SetPlugin(int64_t table, const pb::Plugin& plugin, const std::string& binary) {
  database_.Execute("REPLACE INTO plugins VALUES (?, ?, ?, ?)", table, plugin.name(),
                    plugin.SerializeAsString(), binary);
}

void Catalog::UpdatePlugin(int64_t table, const pb::Plugin& plugin) {
  database_.Execute("UPDATE plugins SET entry = ? WHERE table_id = ? AND name = ?",
                    plugin.SerializeAsString(), table, plugin.name());
}

void Catalog::RemovePlugin(int64_t table, const std::string& name) {
  database_.Execute("DELETE FROM plugins WHERE table_id = ? AND name = ?", table, name);
}

std::optional<std::string> Catalog::FindBinary(int64_t table, const pb::Plugin& plugin) const {
  auto found = database_.Query("SELECT binary FROM plugins WHERE table_id = ? AND entry = ?", table,
                               plugin.SerializeAsString());
  if (!found.Step()) return {};
  return found.Bytes(0);
}

void Catalog::SetIndexes(int64_t table, const Indexes& indexes) {
  database_.Execute("DELETE FROM indexes WHERE table_id = ?", table);
  for (int64_t position = 0; const pb::Index& index : indexes) {
    database_.Execute("INSERT INTO indexes VALUES (?, ?, ?)", table, position++,
                      index.SerializeAsString());
  }
}

Stamp Catalog::NextStamp(bool deletes) {
  const int64_t gap = deletes ? 1 : 0;
  auto clock = database_.Query(
      "UPDATE clock SET sequence = sequence + 1, earliest_ms = max(earliest_ms, ?) + ?"
      " RETURNING sequence, earliest_ms",
      NowMs(), gap);
  if (!clock.Step()) Fail(Code::kCorrupt, "the store's clock is missing");
  return {clock.Int(0), clock.Int(1) - gap};
}

Stamp Catalog::TakeStamp() {
  Stamp stamp{};
  Commit([&] { stamp = NextStamp(true); });
  return stamp;
}

void Catalog::AddFile(int64_t table, const std::string& family, int64_t file) {
  database_.Execute("INSERT INTO files VALUES (?, ?, ?)", file, table, family);
}

void Catalog::RemoveFile(int64_t file) {
  database_.Execute("DELETE FROM files WHERE id = ?", file);
}

bool Catalog::HasFile(int64_t file) const {
  return database_.Number("SELECT 1 FROM files WHERE id = ?", file) != 0;
}

void Catalog::AddCell(int64_t table, std::string_view family, const Cell& cell) {
  database_.Execute("INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)", table, family, cell.row,
                    cell.qualifier, cell.timestamp, static_cast<int64_t>(cell.type),
                    static_cast<int64_t>(cell.sequence), cell.value);
}

void Catalog::ForEachCell(int64_t table, const std::string& family,
                          const std::function<void(const Cell&)>& visit) const {
  auto rows = database_.Query(
      "SELECT row, qualifier, timestamp, type, sequence, value FROM cells"
      " WHERE table_id = ? AND family = ? ORDER BY 1, 2, 3 DESC, 4 DESC, 5 DESC",
      table, family);
  while (rows.Step()) {
    visit({.row = rows.Bytes(0),
           .qualifier = rows.Bytes(1),
           .value = rows.Bytes(5),
           .timestamp = rows.Int(2),
           .sequence = static_cast<uint64_t>(rows.Int(4)),
           .type = static_cast<CellType>(rows.Int(3))});
  }
}

bool Catalog::HasCells(int64_t table, const std::string& family) const {
  return database_.Number("SELECT 1 FROM cells WHERE table_id = ? AND family = ?", table, family) !=
         0;
}

void Catalog::RemoveCells(int64_t table, const std::string& family, int64_t up_to_sequence) {
  // So that one table's cells cost the others nothing.
  database_.Execute("CREATE INDEX IF NOT EXISTS cells_by_table ON cells (table_id)");
  database_.Execute("DELETE FROM cells WHERE table_id = ? AND family = ? AND sequence <= ?", table,
                    family, up_to_sequence);
}

int64_t Catalog::CellBytes(int64_t table) const {
  return database_.Number(
      "SELECT sum(100 + length(row) + length(qualifier) + length(value)) FROM cells"
      " WHERE table_id = ?",
      table);
}

}  // namespace harrow::embedded
