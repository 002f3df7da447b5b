// The module's entry: one DuckDB in memory, set up to run Harrow's statements and nothing else.
#include <absl/cleanup/cleanup.h>

#include <duckdb/main/valid_checker.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "duckdb/aggregates.h"
#include "duckdb/calls.h"
#include "duckdb/copy.h"
#include "duckdb/memory_guard.h"
#include "duckdb/nodes.h"
#include "duckdb/optimizer.h"
#include "duckdb/parquet.h"
#include "duckdb/run.h"
#include "duckdb/spill_files.h"
#include "duckdb/types.h"
#include "duckdb/walk_function.h"

namespace harrow::duck {
namespace {

db::unique_ptr<db::DuckDB> OpenDatabase(std::atomic<uint64_t>& spilled, bool use_files,
                                        db::unique_ptr<Budget> budget) {
  db::DBConfig config;
  config.allocator = AllocatorWith(std::move(budget));
  config.options.temporary_directory = kSpillFolder;
  // It fetches nothing, loads nothing, and reads no file of the user's that a statement does not
  // name.
  for (const char* name :
       {"autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions",
        "allow_persistent_secrets", "enable_external_file_cache", "error_on_division_by_zero"}) {
    config.SetOptionByName(name, db::Value::BOOLEAN(false));
  }
  config.SetOptionByName("enable_external_access", db::Value::BOOLEAN(use_files));
  auto database = db::make_uniq<db::DuckDB>(nullptr, &config);
  db::DatabaseInstance& instance = *database->instance;
  instance.GetFileSystem().RegisterSubSystem(MakeSpillFiles(spilled));
  db::DBConfig::GetConfig(instance).SetOptionByName("TimeZone", db::Value("UTC"));
  RegisterTypes(instance);
  RegisterOptimizer(db::DBConfig::GetConfig(instance));
  db::ExtensionLoader loader(instance, "harrow");
  RegisterCalls(loader);
  RegisterNodes(loader);
  RegisterAggregates(loader);
  RegisterScanFunction(loader);
  RegisterWalkFunction(loader);
  RegisterFormulaEscape(loader);
  return database;
}

class DuckDbEngine : public full::Engine {
 public:
  full::Outcome Run(const full::Respelled& statement, sql::Verb verb, full::Host& host) override {
    const absl::Cleanup count = [&] { host.CountSpill(spilled_.exchange(0)); };
    return WithDatabase(host.memory_bytes(), host.use_files(),
                        [&](db::DuckDB& it) { return RunStatement(it, statement, verb, host); });
  }

  std::unique_ptr<full::LaneTable> RunScratch(const full::Scratch& scratch) override {
    return WithDatabase(scratch.memory_bytes, false,
                        [&](db::DuckDB& it) { return duck::RunScratch(it, scratch); });
  }

  void WriteParquet(const full::ArrowRows& rows, const std::string& path,
                    size_t memory_bytes) override {
    WithDatabase(memory_bytes, true, [&](db::DuckDB& it) { duck::WriteParquet(it, rows, path); });
  }

  std::unique_ptr<full::LaneTable> ReadParquet(const std::string& path,
                                               size_t memory_bytes) override {
    return WithDatabase(memory_bytes, true,
                        [&](db::DuckDB& it) { return duck::ReadParquet(it, path); });
  }

  std::unique_ptr<full::LaneTable> ReadArrow(full::ArrowRows rows, size_t memory_bytes) override {
    return WithDatabase(memory_bytes, true,
                        [&](db::DuckDB& it) { return duck::ReadArrow(it, std::move(rows)); });
  }

 private:
  // DuckDB's errors come out as Harrow's.
  template <class Work>
  std::invoke_result_t<Work, db::DuckDB&> WithDatabase(size_t memory_bytes, bool use_files,
                                                       Work work) {
    constexpr size_t kLeastBytes = 64 << 20;  // With less, it could not read a CSV file.
    memory_bytes = std::max(memory_bytes, kLeastBytes);
    SharedBudget().limit += memory_bytes;
    const absl::Cleanup give_back = [&] { SharedBudget().limit -= memory_bytes; };
    try {
      return work(Database(memory_bytes, use_files));
    } catch (const db::Exception& error) {
      throw ErrorFrom(db::ErrorData(error));
    }
  }

  db::DuckDB& Database(size_t memory_bytes, bool use_files) {
    // After an internal error, DuckDB refuses all further work.
    if (!database_ || use_files != use_files_ ||
        db::ValidChecker::IsInvalidated(*database_->instance)) {
      auto budget = db::make_uniq<Budget>();
      budget->limit = memory_bytes;
      Budget* own = budget.get();
      database_ = OpenDatabase(spilled_, use_files, std::move(budget));
      budget_ = own;
      use_files_ = use_files;
    }
    budget_->limit = 2 * memory_bytes;  // Its blocks are counted too, and can take half.
    db::DBConfig::GetConfig(*database_->instance).options.maximum_memory = memory_bytes;
    db::BufferManager::GetBufferManager(*database_->instance).SetMemoryLimit(memory_bytes);
    return *database_;
  }

  std::atomic<uint64_t> spilled_ = 0;  // Bytes, since the last statement was told of them.
  bool use_files_ = true;              // A database cannot change that once it is open.
  db::unique_ptr<db::DuckDB> database_;
  Budget* budget_ = nullptr;  // Of the database's own allocator.
};

}  // namespace
}  // namespace harrow::duck

extern "C" [[gnu::visibility("default")]] harrow::full::Engine* HarrowOpenDuckDb() {
  return new harrow::duck::DuckDbEngine();
}
