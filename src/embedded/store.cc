#include "embedded/store.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <deque>
#include <mutex>
#include <set>

#include "embedded/index_pages.h"
#include "embedded/loader.h"
#include "embedded/row_states.h"
#include "embedded/stored_table.h"
#include "embedded/triggers.h"
#include "embedded/writes.h"
#include "host/errors.h"
#include "host/index_table.h"
#include "host/row_spool.h"
#include "scan/merger.h"
#include "scan/scanner.h"

namespace harrow::embedded {
namespace {

namespace fs = std::filesystem;

// Every reader loads all unflushed cells, so they must stay few.
constexpr int64_t kFlushBytes = 64 << 10;

// Such a small flush rewrites the family's newest file, until that has this size.
constexpr uint64_t kGrownFileBytes = 2 << 20;

// A reader opens every file, of which a large delete or a series of loads makes many.
constexpr size_t kMaxFiles = 200;

// Copies the visible cells of each family to its own file.
struct Rewriter {
  std::deque<hfile::Writer> writers;

  void BeginRow(std::string_view) {}
  void AddRows(size_t family, std::span<const Cell> cells, size_t) {
    scan::AddEach(family, cells, *this);
  }
  void Add(size_t family, const Cell& cell) { writers[family].Add(cell); }
  static bool Full() { return false; }
};

class Store : public Cluster {
 public:
  Store(const fs::path& folder, TriggerWatch watch)
      : folder_(folder),
        database_(fs::absolute(folder) / "harrow.db"),
        files_(folder),
        watch_(std::move(watch)) {}

  std::string Identity() override {
    std::error_code unresolved;
    return "the store " + fs::weakly_canonical(folder_, unresolved).native();
  }

  std::vector<std::string> ListTables() override {
    auto names = Connect() ? catalog_->TableNames() : std::vector<std::string>();
    std::erase_if(names,
                  [](const std::string& name) { return name.starts_with(kIndexTablePrefix); });
    return names;
  }

  void Create(const std::string& table, const TableLayout& layout) override {
    Establish();
    Commit([&] {
      if (catalog_->Find(table)) FailTableExists(table);
      catalog_->AddTable(table, layout);
    });
  }

  void Drop(const std::string& table) override {
    Require(table);
    const auto remove = [&] {
      Alter(table, [&](const TableEntry& entry) {
        ReplaceIndexes(*catalog_, entry, {});
        catalog_->RemoveTable(entry.id);
      });
    };
    ChangeFiles([&] {
      try {
        remove();
      } catch (const Error& error) {
        // The commit needs room for its journal, which only the table's own files can give.
        if (error.code() != Code::kIo || !files_.DiskIsFull()) throw;
        for (const TableEntry::File& file : Require(table).files) files_.Remove(file.id);
        remove();
      }
    });
  }

  std::unique_ptr<Table> Open(const std::string& table) override { return OpenStored(table); }

  std::vector<std::unique_ptr<Table>> OpenAll(const std::vector<std::string>& tables) override {
    std::vector<std::unique_ptr<Table>> opened;
    if (tables.empty()) return opened;
    const std::lock_guard lock(opening_);
    Require(tables[0]);
    const Transaction transaction = catalog_->Begin(Transaction::kRead);
    for (const std::string& table : tables) opened.push_back(OpenWithin(Require(table)));
    return opened;
  }

  std::optional<pb::Reply> Coordinate(const std::string&, const pb::Request&) override {
    return {};
  }

  void Write(const std::string& table, std::span<const Mutation> rows) override {
    Rejections rejections;
    WriteBatch(table, rows, rejections);
    rejections.ThrowIfAny();
  }

  void Load(const std::string& table, const Import& import) override {
    Establish();
    LoadFiles(table, import.family, import.for_each_row,
              [&] { AdaptTable(*catalog_, table, import); });
  }

  // A few rows are not worth a file.
  void Append(const std::string& table, const RowSeries& rows, const LoadWatch&) override {
    Require(table);
    RowSpool spool;
    rows(std::bind_front(&RowSpool::Add, &spool));
    const RowSeries again = [&](const auto& visit) {
      for (const RowSpool::Part& it : spool.parts()) ForEachSpooledRow(spool.Read(it, {}), visit);
    };
    if (std::cmp_greater(spool.bytes(), kFlushBytes)) {
      return LoadFiles(table, {}, again, [&] { Require(table); });
    }
    InBatches(again, std::bind_front(&Store::Write, this, table));
  }

  // The first stamp may have the time of the last put.
  int64_t TimeForChanges(const std::string& table) override {
    Require(table);
    catalog_->TakeStamp();
    return catalog_->TakeStamp().time_ms;
  }

  // Triggers see only the rows that are to change, so it starts again if those differ by the
  // commit.
  std::vector<ChangeOutcome> Change(const std::string& table, std::span<const RowChange> changes,
                                    bool maybe_made, Rejections& rejections) override {
    for (;;) {
      const std::vector<RowState> states = StatesOf(*OpenStored(table), changes);
      std::vector<ChangeOutcome> outcomes;
      std::vector<Mutation> rows;
      const auto judge = [&](const TriggeredBatch& batch) {
        outcomes = OutcomesOf(changes, states, maybe_made, batch.rows());
        return StatesOf(*OpenWithin(Require(table)), changes) == states;
      };
      for (size_t i = 0; i < changes.size(); ++i) {
        if (states[i] != RowState::kAsRead) continue;
        rows.insert(rows.end(), changes[i].written.begin(), changes[i].written.end());
      }
      if (WriteBatch(table, rows, rejections, judge)) return outcomes;
    }
  }

  void Flush(const std::string& table) override {
    Require(table);
    ChangeFiles([&] { FlushLocked(Require(table)); });
  }

  bool Compact(const std::string& table) override {
    Require(table);
    ChangeFiles([&] {
      FlushLocked(Require(table));
      // A cell written since the flush is copied too. Its twin has the same sequence id, so the
      // two read as one.
      const std::unique_ptr<StoredTable> stored = OpenStored(table);
      const TableEntry& entry = stored->entry();
      Rewriter rewriter;
      std::vector<int64_t> ids;
      for (const std::string& family : entry.info.families) {
        rewriter.writers.push_back(
            files_.Create(ids.emplace_back(catalog_->TakeStamp().sequence), family));
      }
      scan::Scanner(*stored, {.versions = INT32_MAX}).Scan({KeyRange{}}, rewriter);
      for (hfile::Writer& writer : rewriter.writers) files_.Finish(writer);
      Commit([&] {
        for (const TableEntry::File& file : entry.files) catalog_->RemoveFile(file.id);
        for (size_t i = 0; i < ids.size(); ++i) {
          if (rewriter.writers[i].cells() > 0) {
            catalog_->AddFile(entry.id, entry.info.families[i], ids[i]);
          }
        }
      });
    });
    return true;
  }

  void AddPlugin(const std::string& table, const pb::Plugin& plugin,
                 const std::string& binary) override {
    Alter(table, [&](const TableEntry& entry) { catalog_->SetPlugin(entry.id, plugin, binary); });
  }

  void RemovePlugin(const std::string& table, const std::string& name) override {
    const int64_t id = Require(table).id;
    catalog_->RemovePlugin(id, name);
  }

  void ChangePlugins(const std::string& table,
                     const std::function<void(std::vector<pb::Plugin>&)>& change) override {
    Alter(table, [&](TableEntry& entry) {
      change(entry.info.plugins);
      for (const pb::Plugin& plugin : entry.info.plugins) catalog_->UpdatePlugin(entry.id, plugin);
    });
  }

  std::string FetchPlugin(const std::string& table, const pb::Plugin& plugin) override {
    const int64_t id = Require(table).id;
    std::optional<std::string> binary = catalog_->FindBinary(id, plugin);
    if (!binary) FailReplaced(plugin);
    return std::move(*binary);
  }

  // Under the lock, so that no load is running.
  void ChangeIndexes(const std::string& table,
                     const std::function<void(Indexes&)>& change) override {
    Require(table);
    ChangeFiles([&] {
      Alter(table, [&](const TableEntry& entry) {
        Indexes indexes = entry.info.indexes;
        change(indexes);
        ReplaceIndexes(*catalog_, entry, indexes);
      });
    });
  }

  // Under the lock, since a load commits its entries and its cells long after it has made them.
  void Shed(const pb::Index& index, std::span<const pb::Shedding::Entry> entries) override {
    const std::string name = IndexTableName(index);
    Require(name);
    ChangeFiles([&] {
      Alter(name, [&](const TableEntry& entry) {
        std::set<std::string> written;
        WriteRows(*catalog_, entry,
                  MarkUnneeded(*OpenWithin(Require(index.table())), index, entries), written);
      });
    });
    Tidy(Require(name));
  }

  void ChangeSchema(const std::string& table,
                    const std::function<void(pb::Schema&)>& change) override {
    Alter(table, [&](TableEntry& entry) {
      change(entry.info.schema);
      catalog_->SetSchema(entry.id, entry.info.schema);
    });
  }

 private:
  // Triggers run outside the transaction, so a slow one keeps nobody waiting.
  // Writes nothing and returns false unless `still_wanted`, which is asked within it.
  bool WriteBatch(const std::string& table, std::span<const Mutation> rows, Rejections& rejections,
                  const std::function<bool(const TriggeredBatch&)>& still_wanted = {}) {
    const TableInfo info = Require(table).info;
    Rejections rejected;
    const TriggeredBatch batch(*this, info, rows, watch_, rejected);
    std::set<std::string> written;
    Commit([&] {
      if (still_wanted && !still_wanted(batch)) return;
      WriteRows(*catalog_, Require(table), batch.rows(), written);
      for (const auto& [other, cells] : batch.afterwards()) {
        WriteRows(*catalog_, Require(other), cells, written);
      }
    });
    if (written.empty()) return false;
    rejections.Add(rejected);
    for (const std::string& name : written) {
      if (const auto entry = catalog_->Find(name)) Tidy(*entry);
    }
    return true;
  }

  void LoadThroughTriggers(const TableInfo& info, const RowSeries& series, Loader& loader,
                           Rejections& rejections) {
    InBatches(series, [&](std::span<const Mutation> rows) {
      const TriggeredBatch batch(*this, info, rows, watch_, rejections);
      loader.Add(info, batch.rows());
      for (const auto& [other, cells] : batch.afterwards()) {
        loader.Add(other == info.name ? info : Require(other).info, cells);
      }
    });
  }

  // `adapt` changes the catalog first, in the transaction that makes the files live.
  void LoadFiles(const std::string& table, const std::optional<std::string>& new_family,
                 const RowSeries& rows, const std::function<void()>& adapt) {
    MakeRoom(table);
    Rejections rejections;
    ChangeFiles([&] {
      Loader loader(*catalog_, files_);
      TableInfo info = catalog_->Find(table).value_or(TableEntry{.info = {table}}).info;
      if (new_family && !std::ranges::binary_search(info.families, *new_family)) {
        info.families.insert(std::ranges::lower_bound(info.families, *new_family), *new_family);
      }
      HasTriggers(info) ? LoadThroughTriggers(info, rows, loader, rejections)
                        : loader.AddSorted(info, rows);
      loader.Commit(adapt);
    });
    rejections.ThrowIfAny();
  }

  // Before a load and not after, so that a load which fails has changed nothing. Its triggers may
  // add files to any table.
  void MakeRoom(const std::string& target) {
    for (const std::string& table : catalog_->TablesWithFiles(kMaxFiles)) {
      try {
        Compact(table);
      } catch (const Error& error) {
        // Damage to another table is reported to those who read it.
        if (table == target || error.code() != Code::kCorrupt) throw;
      }
    }
  }

  void Tidy(const TableEntry& entry) {
    if (catalog_->CellBytes(entry.id) <= kFlushBytes) return;
    if (entry.files.size() >= kMaxFiles) {
      Compact(entry.info.name);
    } else {
      ChangeFiles([&] { FlushLocked(Require(entry.info.name), kGrownFileBytes); });
    }
  }

  // Returns false if there is no store yet.
  bool Connect() {
    if (!catalog_) OnDisk([&] { OpenCatalog(); });
    return catalog_.has_value();
  }

  void OpenCatalog() {
    // In this order, because a store's first file follows its catalog.
    const bool has_files = fs::exists(files_.folder()) && !fs::is_empty(files_.folder());
    if (fs::exists(database_) && !fs::is_empty(database_)) {
      catalog_.emplace(database_);
    } else if (has_files) {
      // A new catalog would take them all for orphans.
      Fail(Code::kCorrupt, "{} is missing or empty, but {} holds files", Escape(database_.native()),
           Escape(files_.folder().native()));
    }
  }

  void Establish() {
    if (Connect()) return;
    OnDisk([&] {
      const bool existed = fs::exists(folder_);
      if (fs::create_directories(files_.folder())) {
        fs::permissions(files_.folder(), fs::perms::owner_all);
      }
      if (!existed) fs::permissions(folder_, fs::perms::owner_all);
    });
    File::Open(database_, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);  // Other files take its mode.
    catalog_.emplace(database_);
  }

  // Also opens the catalog, so call it before using that.
  TableEntry Require(const std::string& table) {
    std::optional<TableEntry> entry = Connect() ? catalog_->Find(table) : std::nullopt;
    if (!entry) FailNoTable(table, "the store " + folder_.native());
    return std::move(*entry);
  }

  void Commit(const std::function<void()>& work) { catalog_->Commit(work); }
  void ChangeFiles(const std::function<void()>& work) { files_.Change(*catalog_, work); }

  // Runs `work` in a transaction, on the table as that finds it.
  void Alter(const std::string& table, const std::function<void(TableEntry&)>& work) {
    Require(table);
    Commit([&] {
      TableEntry entry = Require(table);
      work(entry);
    });
  }

  // The transaction keeps writers from committing, and so files from going, until all are open.
  std::unique_ptr<StoredTable> OpenStored(const std::string& table) {
    const std::lock_guard lock(opening_);
    Require(table);
    const Transaction transaction = catalog_->Begin(Transaction::kRead);
    return OpenWithin(Require(table));
  }

  // For a transaction, which has found the entry.
  std::unique_ptr<StoredTable> OpenWithin(TableEntry entry) {
    entry.info.assumed = Assumed(entry.info.name);
    std::vector<hfile::Reader> files;
    files.reserve(entry.files.size());
    for (const TableEntry::File& file : entry.files) {
      files.push_back(files_.Open(file.id));
    }
    std::unique_ptr<CacheFolder> cache = files_.CacheOf(entry.id);
    return std::make_unique<StoredTable>(std::move(entry), std::move(files), &*catalog_,
                                         std::bind_front(&Store::Open, this), std::move(cache));
  }

  // Markers and old versions go into the file as they are. So does the family's newest file, if it
  // is smaller than `merged_bytes`.
  void FlushLocked(const TableEntry& entry, uint64_t merged_bytes = 0) {
    for (size_t family = 0; family < entry.info.families.size(); ++family) {
      const std::string& name = entry.info.families[family];
      if (!catalog_->HasCells(entry.id, name)) continue;
      TableEntry part = entry;
      std::erase_if(part.files, [&](const TableEntry::File& it) { return it.family != family; });
      const bool merges = !part.files.empty() && files_.Size(part.files.back().id) < merged_bytes;
      part.files.erase(part.files.begin(), part.files.end() - (merges ? 1 : 0));

      const int64_t id = catalog_->TakeStamp().sequence;
      hfile::Writer writer = files_.Create(id, name);
      pb::Request cells;
      cells.add_families(name);
      const std::unique_ptr<StoredTable> stored = OpenWithin(part);
      const std::unique_ptr<Region> region = stored->Read(cells);
      const KeyRanges all = {KeyRange{}};
      scan::Merger merger(*region, all);
      for (scan::Run run = merger.Next(); !run.cells.empty(); run = merger.Next()) {
        for (const Cell& cell : run.cells) {
          // One that has been written meanwhile stays.
          if (cell.sequence <= static_cast<uint64_t>(id)) writer.Add(cell);
        }
      }
      files_.Finish(writer);
      Commit([&] {
        if (merges) catalog_->RemoveFile(part.files[0].id);
        catalog_->AddFile(entry.id, name, id);
        catalog_->RemoveCells(entry.id, name, id);
      });
    }
  }

  fs::path folder_;
  fs::path database_;
  Files files_;
  TriggerWatch watch_;
  std::optional<Catalog> catalog_;
  std::mutex opening_;  // Methods that walk open tables from several threads.
};

}  // namespace

std::unique_ptr<Cluster> OpenStore(const fs::path& folder, TriggerWatch watch) {
  return std::make_unique<Store>(folder, std::move(watch));
}

}  // namespace harrow::embedded
