#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "embedded/sqlite.h"
#include "host/cluster.h"

namespace harrow::embedded {

struct TableEntry {
  struct File {
    int64_t id;
    size_t family;  // A position in layout.families.
    // It counts only for these rows, which are those of a region. A snapshot shares files so.
    KeyRange rows = {};
  };

  int64_t id = 0;
  TableInfo info;
  TableLayout layout;
  std::vector<File> files;  // Oldest first.
};

// What orders one write among the others.
struct Stamp {
  int64_t sequence;
  int64_t time_ms;
};

inline Cell Stamped(Cell cell, const Stamp& stamp) {
  cell.sequence = static_cast<uint64_t>(stamp.sequence);
  if (cell.timestamp == kEndOfTime) cell.timestamp = stamp.time_ms;
  return cell;
}

// The store's database: its tables, their live files, and the cells not yet in a file.
// docs/formats.md describes it. Callers open the transactions.
class Catalog {
 public:
  // Creates the database if it is missing or empty. Refuses one of a newer format.
  explicit Catalog(const std::filesystem::path& path);

  Transaction Begin(Transaction::Mode mode) const { return {database_, mode}; }

  // Runs `work` in a transaction of its own.
  void Commit(const std::function<void()>& work) const;

  std::vector<std::string> TableNames() const;
  std::vector<std::string> TablesWithFiles(size_t at_least) const;
  std::optional<TableEntry> Find(const std::string& name) const;
  int64_t AddTable(const std::string& name, const TableLayout& layout);
  void AddFamily(int64_t table, const Family& family);
  void SetSchema(int64_t table, const pb::Schema& schema);
  void RemoveRows(int64_t table);
  void RemoveTable(int64_t table);

  void SetPlugin(int64_t table, const pb::Plugin& plugin, const std::string& binary);
  void UpdatePlugin(int64_t table, const pb::Plugin& plugin);
  void RemovePlugin(int64_t table, const std::string& name);
  std::optional<std::string> FindBinary(int64_t table, const pb::Plugin& plugin) const;

  void SetIndexes(int64_t table, const Indexes& indexes);

  // No sequence number is given twice, so one can also name a file. A write that follows a delete
  // gets a later time, or the marker would hide it.
  Stamp NextStamp(bool deletes);
  // The same for a write that may delete, in a transaction of its own.
  Stamp TakeStamp();

  void AddFile(int64_t table, const std::string& family, int64_t file);
  void RemoveFile(int64_t file);
  bool HasFile(int64_t file) const;

  void AddCell(int64_t table, std::string_view family, const Cell& cell);
  // In HBase's order.
  void ForEachCell(int64_t table, const std::string& family,
                   const std::function<void(const Cell&)>& visit) const;
  bool HasCells(int64_t table, const std::string& family) const;
  void RemoveCells(int64_t table, const std::string& family, int64_t up_to_sequence);
  // About how much memory the table's cells take when read.
  int64_t CellBytes(int64_t table) const;

 private:
  void Initialise();

  Database database_;
};

}  // namespace harrow::embedded
