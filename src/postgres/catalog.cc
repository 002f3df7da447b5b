#include "postgres/catalog.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>
#include <zlib.h>

#include "api/running.h"
#include "full/information_schema.h"
#include "full/lane_stream.h"
#include "full/module.h"
#include "postgres/catalog_objects.h"
#include "postgres/catalog_sql.h"
#include "postgres/types.h"

namespace harrow::postgres {
namespace {

// Numbers for names. A tool asks for one in one query and uses it in the next, so it comes from the
// name, and moves only if another name has taken it.
class Numbering {
 public:
  uint32_t Of(const std::string& name) {
    constexpr uint32_t kFirst = 16'384;  // Those below are PostgreSQL's own.
    const auto [entry, is_new] = numbers_.try_emplace(name);
    if (!is_new) return entry->second;
    entry->second =
        kFirst + crc32_z(0, reinterpret_cast<const Bytef*>(name.data()), name.size()) % (1U << 30);
    while (!taken_.insert(entry->second).second) ++entry->second;
    return entry->second;
  }

 private:
  std::map<std::string, uint32_t> numbers_;
  std::set<uint32_t> taken_;
};

// Writes the statements that make what a query uses.
class Setup {
 public:
  Setup(api::Lease& lease, const Settings& settings) : lease_(lease), settings_(settings) {}

  const std::string& script() const { return script_; }

  void AddWhatIsNamedIn(const std::string& sql) {
    static const RE2 kName(fmt::format(R"(\b{}(\w+))", full::kScratchPrefix));
    re2::StringPiece rest(sql);
    for (std::string name; RE2::FindAndConsume(&rest, kName, &name);) {
      if (!added_.insert(name).second) continue;
      const CatalogObject* object = FindCatalogObject(name);
      object != nullptr ? AddObject(*object) : AddList(name);
    }
  }

 private:
  void AddObject(const CatalogObject& object) {
    const std::string name(object.name);
    if (object.is_empty_table()) {
      return AddTable(name, object.definition.substr(1, object.definition.size() - 2), {});
    }
    const std::string definition = absl::StrReplaceAll(std::string(object.definition),
                                                       {{"@", std::string(full::kScratchPrefix)}});
    AddWhatIsNamedIn(definition);
    script_ += fmt::format(fmt::runtime(object.is_function() ? "CREATE TEMP MACRO {}{}{};"
                                                             : "CREATE TEMP VIEW {}{} AS {};"),
                           full::kScratchPrefix, name, definition);
  }

  // `columns` are written as catalog_objects.cc says.
  void AddTable(const std::string& name, std::string_view columns,
                const std::vector<std::string>& rows) {
    static const std::map<std::string, std::string> kTypes = {
        {"", "BIGINT"}, {"t", "TEXT"}, {"b", "BOOLEAN"}, {"n", "BIGINT[]"}, {"l", "TEXT[]"}};
    std::vector<std::string> typed;
    for (const auto column : absl::StrSplit(std::string(columns), ' ')) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(column, ':');
      typed.push_back(parts.first + " " + kTypes.at(parts.second));
    }
    script_ += fmt::format("CREATE TEMP TABLE {}{} ({});", full::kScratchPrefix, name,
                           fmt::join(typed, ", "));
    if (rows.empty()) return;
    script_ += fmt::format("INSERT INTO {}{} VALUES ({});", full::kScratchPrefix, name,
                           fmt::join(rows, "), ("));
  }

  // The rows of a view of Harrow's own information_schema, as text.
  std::vector<std::vector<std::string>> Listed(const std::string& view) {
    const std::vector<Row> listed = full::InformationSchema(view, lease_.cluster(), lease_.options);
    std::vector<std::vector<std::string>> rows;
    for (const Row& row : std::span(listed).subspan(1)) {
      rows.emplace_back();
      for (const Value& value : row) rows.back().push_back(ValueToText(View(value)));
    }
    return rows;
  }

  void AddList(const std::string& name) {
    std::vector<std::string> rows;
    if (name == "settings") {
      for (const auto& [setting, value] : settings_.all()) {
        rows.push_back(StringLiteral(setting) + ", " + StringLiteral(value));
      }
      AddTable(name, "name:t setting:t", rows);
    } else if (name == "types") {
      for (const TypeInfo& it : AllTypes()) {
        rows.push_back(fmt::format("{}, '{}', '{}', {}, '{}'", uint32_t{it.oid}, it.name,
                                   it.sql_name, it.size, it.category));
      }
      AddTable(name, "oid name:t sql_name:t size category:t", rows);
    } else if (name == "schemas") {
      for (const auto& it : Listed("schemata")) {
        rows.push_back(fmt::format("{}, {}", schemas_.Of(it[1]), StringLiteral(it[1])));
      }
      AddTable(name, "oid name:t", rows);
    } else if (name == "tables") {
      AddWhatIsNamedIn(fmt::format("{}schemas", full::kScratchPrefix));
      for (const auto& it : Listed("tables")) {
        rows.push_back(fmt::format("{}, {}, {}, {}", tables_.Of(it[1] + ":" + it[2]),
                                   schemas_.Of(it[1]), StringLiteral(it[1]), StringLiteral(it[2])));
      }
      AddTable(name, "oid schema_oid schema_name:t name:t", rows);
    } else if (name == "columns") {
      AddWhatIsNamedIn(fmt::format("{}tables", full::kScratchPrefix));
      for (const auto& it : Listed("columns")) {
        int precision = 0;
        int scale = 0;
        const bool sized = RE2::FullMatch(it[6], R"(decimal\((\d+),(\d+)\))", &precision, &scale);
        rows.push_back(fmt::format("{}, {}, {}, {}, {}", tables_.Of(it[1] + ":" + it[2]),
                                   StringLiteral(it[3]), it[4],
                                   uint32_t{sized ? kNumeric : TypeNamed(it[6])},
                                   sized ? NumericModifier(precision, scale) : -1));
      }
      AddTable(name, "table_oid name:t number type modifier", rows);
    }
  }

  api::Lease& lease_;
  const Settings& settings_;
  Numbering schemas_;
  Numbering tables_;
  std::set<std::string> added_;
  std::string script_;
};

// PostgreSQL labels a bare call by its function, where DuckDB has all its text.
class Relabelled : public full::LaneStream {
 public:
  explicit Relabelled(std::unique_ptr<full::LaneTable> rows)
      : LaneStream(std::move(rows)), fields_(LaneStream::fields()) {
    static const RE2 kCall(fmt::format(R"((?s)(?:{})?(\w+)\(.*\))", full::kScratchPrefix));
    for (ResultField& field : fields_) {
      RE2::FullMatch(std::string(field.label), kCall, &field.label);
    }
  }

  const std::vector<ResultField>& fields() const override { return fields_; }

 private:
  std::vector<ResultField> fields_;
};

}  // namespace

QueryResult QueryCatalog(const std::string& sql, std::span<const api::Parameter> parameters,
                         const std::shared_ptr<api::State>& client, const Settings& settings) {
  const std::string query = TranslateCatalogQuery(sql, parameters);
  const auto running = std::make_shared<api::Running>(client);
  api::Lease& lease = running->lease;
  Setup setup(lease, settings);
  setup.AddWhatIsNamedIn(query);
  if (!lease.duckdb()) lease.duckdb() = full::StartEngine("the catalog cannot be read");
  try {
    running->stream = std::make_unique<Relabelled>(
        lease.duckdb()->RunScratch({setup.script(), query, lease.options.memory_bytes,
                                    [&] { lease.options.deadline.Check(); }}));
  } catch (const Error& error) {
    Fail(error.code(), "{}",
         absl::StrReplaceAll(error.what(), {{std::string(full::kScratchPrefix), ""}}));
  }
  return QueryResult(running);
}

}  // namespace harrow::postgres
