#include "embedded/loader.h"

#include <deque>

#include "base/arena.h"
#include "base/byte_reader.h"
#include "base/sort_key.h"
#include "embedded/writes.h"
#include "host/errors.h"
#include "host/index_table.h"

namespace harrow::embedded {
namespace {

// A held cell's key is in HBase's order: the sort keys of row and qualifier, then the complements
// of timestamp, type and sequence, each a big-endian u64. Its data is the delimited row and
// qualifier, then the value.
Cell HeldCell(const Sorter::Record& record) {
  ByteReader data(record.data);
  ByteReader numbers(record.key.substr(record.key.size() - 3 * sizeof(uint64_t)));
  Cell cell{data.Delimited(), data.Delimited(), data.rest()};
  cell.timestamp = static_cast<int64_t>(~numbers.Big<uint64_t>());
  cell.type = static_cast<CellType>(~numbers.Big<uint64_t>());
  cell.sequence = ~numbers.Big<uint64_t>();
  return cell;
}

}  // namespace

void InBatches(const RowSeries& rows, const std::function<void(std::span<const Mutation>)>& visit) {
  constexpr size_t kBatchCells = 20'000;
  constexpr size_t kBatchBytes = 4 << 20;
  Arena bytes;
  std::vector<Mutation> batch;
  const auto write = [&] {
    if (!batch.empty()) visit(batch);
    batch.clear();
    bytes.Clear();
  };
  rows([&](RowMutations row) {
    for (Mutation copy : row) {
      for (std::string_view* part :
           {&copy.family, &copy.cell.row, &copy.cell.qualifier, &copy.cell.value}) {
        *part = bytes.Copy(*part);
      }
      batch.push_back(copy);
    }
    if (batch.size() >= kBatchCells || bytes.used_bytes() > kBatchBytes) write();
  });
  write();
}

void AdaptTable(Catalog& catalog, const std::string& table, const Import& import) {
  if (!catalog.Find(table)) {
    catalog.AddTable(table, {});
  } else if (import.must_be_new) {
    FailTableExists(table);
  }
  const TableEntry entry = catalog.Find(table).value_or(TableEntry());
  if (!std::ranges::binary_search(entry.info.families, import.family)) {
    catalog.AddFamily(entry.id, {.name = import.family});
  }
  if (import.replace) catalog.RemoveRows(entry.id);
  pb::Schema schema = import.schema;
  const std::string& saved = entry.info.schema.declaration();
  if (import.keeps_declaration && !saved.empty()) schema.set_declaration(saved);
  catalog.SetSchema(entry.id, schema);
}

void Loader::AddSorted(const TableInfo& table, const RowSeries& rows) {
  struct Open {
    std::string family;
    int64_t id;
    hfile::Writer writer;
  };
  std::deque<Open> files;
  const Stamp stamp = catalog_.TakeStamp();
  const auto writer_of = [&](std::string_view family) -> hfile::Writer& {
    const auto found = std::ranges::find(files, family, &Open::family);
    if (found != files.end()) return found->writer;
    CheckFamily(table, family);
    const int64_t id = files.empty() ? stamp.sequence : catalog_.TakeStamp().sequence;
    files.push_back({std::string(family), id, files_.Create(id, std::string(family))});
    return files.back().writer;
  };
  rows([&](RowMutations row) {
    for (const Mutation& mutation : row) {
      writer_of(mutation.family).Add(Stamped(mutation.cell, stamp));
      if (!table.indexes.empty()) AddEntries(table, mutation, stamp);
    }
  });
  for (Open& it : files) Keep({table.name, it.family}, it.id, it.writer);
}

void Loader::Add(const TableInfo& table, std::span<const Mutation> cells) {
  const Stamp stamp = catalog_.TakeStamp();
  for (const Mutation& mutation : cells) {
    CheckFamily(table, mutation.family);
    Hold({table.name, std::string(mutation.family)}, Stamped(mutation.cell, stamp));
    AddEntries(table, mutation, stamp);
  }
}

void Loader::AddEntries(const TableInfo& table, const Mutation& mutation, const Stamp& stamp) {
  for (const pb::Index& index : table.indexes) {
    VisitEntry(mutation, index, [&](const Cell& entry) {
      Hold({IndexTableName(index), kEntryFamily}, Stamped(entry, stamp));
    });
  }
}

void Loader::Hold(const Home& home, const Cell& cell) {
  key_.clear();
  record_.clear();
  for (const std::string_view part : {cell.row, cell.qualifier}) {
    AppendSortKey(key_, part);
    AppendDelimited(record_, part);
  }
  for (const uint64_t number :
       {static_cast<uint64_t>(cell.timestamp), static_cast<uint64_t>(cell.type), cell.sequence}) {
    AppendBig<uint64_t>(key_, ~number);
  }
  unsorted_[home].Add({key_, record_.append(cell.value)});
}

void Loader::Keep(const Home& home, int64_t id, hfile::Writer& writer) {
  files_.Finish(writer);
  finished_.emplace_back(home, id);
}

void Loader::Commit(const std::function<void()>& adapt) {
  for (auto& [home, cells] : unsorted_) {
    const int64_t id = catalog_.TakeStamp().sequence;
    hfile::Writer writer = files_.Create(id, home.second);
    cells.ForEach([&](const Sorter::Record& record) { writer.Add(HeldCell(record)); });
    Keep(home, id, writer);
  }
  catalog_.Commit([&] {
    adapt();
    for (const auto& [home, id] : finished_) {
      // Only an index can lack its table, and it is then not used.
      if (const auto owner = catalog_.Find(home.first)) {
        catalog_.AddFile(owner->id, home.second, id);
      }
    }
  });
}

}  // namespace harrow::embedded
