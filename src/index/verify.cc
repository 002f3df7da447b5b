#include "index/verify.h"

#include "base/byte_reader.h"
#include "base/escape.h"
#include "base/sorter.h"
#include "client/read.h"
#include "client/result_sink.h"
#include "client/statement.h"
#include "host/index_table.h"

namespace harrow::index {
namespace {

// Is given an entry in one piece, and its timestamp.
using StaleVisitor = std::function<void(const std::string&, int64_t)>;

// A record's data is empty if a cell needs the entry, and is its timestamp if the index holds it.
IndexCounts Compare(Sorter& entries, const StaleVisitor& visit) {
  IndexCounts verdict;
  std::string entry;
  bool needed = false;
  std::optional<int64_t> held;
  const auto count = [&] {
    if (held) ++verdict.entries;
    if (held && !needed) {
      ++verdict.stale;
      visit(entry, *held);
    }
    if (needed && !held && verdict.missing++ == 0) verdict.first_missed_row = RowOfEntry(entry);
    needed = false;
    held.reset();
  };
  entries.ForEach([&](const Sorter::Record& record) {
    if (record.key != entry) count();
    entry = record.key;
    needed |= record.data.empty();
    if (!record.data.empty()) held = LoadBig<int64_t>(record.data.data());
  });
  count();
  return verdict;
}

pb::Index ReadyGeneration(Cluster& cluster, const Target& target) {
  const Indexes indexes = cluster.Open(target.table)->info().indexes;
  const pb::Index* index = target.FindGeneration(indexes, pb::Index::READY);
  if (index == nullptr) target.FailNoIndex();
  return *index;
}

void ScanEntries(Cluster& cluster, const pb::Index& index, Deadline deadline, client::Stats& stats,
                 const std::function<void(const Row&)>& visit) {
  const auto options = client::ReadOptions::Until(deadline);
  client::RowVisitor(visit).Pour(*client::ScanCells(cluster.Open(IndexTableName(index)),
                                                    {std::string(kEndOfValue), ""}, UINT64_MAX,
                                                    options, stats));
}

IndexCounts Examine(Cluster& cluster, const pb::Index& index, const client::ReadOptions& options,
                    client::Stats& stats, const StaleVisitor& visit) {
  // The cells are read first, because an entry is written before its cell.
  Sorter entries(options.memory_bytes / 4);
  const std::vector<Value> column = {index.family(), index.qualifier()};
  sql::Statement select = sql::Parse(
      "SELECT value, rowkey FROM versions(t) WHERE family = $1 AND qualifier = $2", column);
  select.table = index.table();
  client::RowVisitor need([&](const Row& cell) {
    entries.Add({MakeEntry(std::get<std::string>(cell[0]), std::get<std::string>(cell[1])), ""});
  });
  need.Pour(*client::RunStatement(cluster, select, options, stats));
  ScanEntries(cluster, index, options.deadline, stats, [&](const Row& cell) {
    entries.Add({EntryCell::Join(std::get<std::string>(cell[0]), std::get<std::string>(cell[2])),
                 BigBytes<int64_t>(static_cast<int64_t>(std::get<Decimal>(cell[3]).units))});
  });
  return Compare(entries, visit);
}

// The records have the row as their key, and the timestamp and the entry as their data.
void ShedInOrder(Cluster& cluster, const pb::Index& index, Sorter& by_row) {
  constexpr size_t kBatchEntries = 10'000;
  std::vector<pb::Shedding::Entry> batch;
  by_row.ForEach([&](const Sorter::Record& record) {
    ByteReader in(record.data);
    batch.emplace_back().set_timestamp(in.Big<int64_t>());
    const EntryCell cell(in.rest());
    batch.back().set_key(std::string(cell.key));
    batch.back().set_qualifier(cell.qualifier);
    if (batch.size() == kBatchEntries) cluster.Shed(index, std::exchange(batch, {}));
  });
  if (!batch.empty()) cluster.Shed(index, batch);
}

}  // namespace

IndexCounts Verify(Cluster& cluster, const Target& target, const client::ReadOptions& options,
                   client::Stats& stats) {
  return Examine(cluster, ReadyGeneration(cluster, target), options, stats,
                 [](const std::string&, int64_t) {});
}

uint64_t Shed(Cluster& cluster, const Target& target, const client::ReadOptions& options,
              client::Stats& stats) {
  const pb::Index index = ReadyGeneration(cluster, target);
  cluster.Compact(IndexTableName(index));  // A marker hides one version, so leave no other.
  Sorter by_row(options.memory_bytes / 4);
  const IndexCounts before =
      Examine(cluster, index, options, stats, [&](const std::string& entry, int64_t time) {
        by_row.Add({RowOfEntry(entry), BigBytes<int64_t>(time) + entry});
      });
  if (before.stale == 0) return 0;
  ShedInOrder(cluster, index, by_row);
  cluster.Compact(IndexTableName(index));
  uint64_t left = 0;
  ScanEntries(cluster, index, options.deadline, stats, [&](const Row&) { ++left; });
  return before.entries - std::min(left, before.entries);
}

void CompactAndShed(Cluster& cluster, const std::string& table, const client::ReadOptions& options,
                    client::Stats& stats) {
  if (!cluster.Compact(table)) {
    Fail(Code::kUnsupported,
         "HBase will not compact table {}; in its shell, look at compaction_switch, and at the "
         "table's COMPACTION_ENABLED, READONLY and compaction policy",
         Quote(table));
  }
  for (const pb::Index& index : Indexes(cluster.Open(table)->info().indexes)) {
    if (index.state() != pb::Index::READY) continue;
    try {
      Shed(cluster, {table, index.family(), index.qualifier()}, options, stats);
    } catch (const Error& error) {
      if (error.code() == Code::kTimeout || error.code() == Code::kCorrupt) throw;
      stats.notes.insert(fmt::format("the index on {} keeps its stale entries: {}",
                                     Escape(ColumnOf(index)), error.what()));
    }
  }
}

}  // namespace harrow::index
