#include "client/statement.h"

#include <absl/strings/match.h>

#include "base/allowance.h"
#include "base/escape.h"
#include "base/names.h"
#include "client/bulk_delete.h"
#include "client/catalog.h"
#include "client/explain.h"
#include "client/listing.h"
#include "client/misfits.h"
#include "client/plugin_functions.h"
#include "client/star.h"
#include "sql/calls.h"
#include "sql/cell_formats.h"
#include "sql/tokens.h"

namespace harrow::client {

std::string TableOf(TableReader& cluster, const sql::Statement& statement) {
  if (!statement.dotted) return TableName(statement.table);
  std::string dotted = statement.table;
  const size_t dot = dotted.find(':');
  if (absl::EqualsIgnoreCase(dotted.substr(0, dot), "default")) {
    return TableName(dotted.substr(dot + 1));
  }
  dotted[dot] = '.';
  const std::vector<std::string> tables = cluster.ListTables();
  if (std::ranges::count(tables, dotted) == 0) return TableName(statement.table);
  if (std::ranges::count(tables, statement.table) == 0) return dotted;
  Fail(Code::kInvalid,
       "there are tables called {} and {}; write the one that you mean in double quotes",
       Quote(statement.table), Quote(dotted));
}

namespace {

void Declare(Cluster& cluster, const std::string& name, const std::string& declaration,
             const ReadOptions& options, Stats& stats) {
  const std::unique_ptr<Table> table = cluster.Open(name);
  TableInfo declared = table->info();
  declared.assumed = declaration;
  sql::CheckDeclaration(declared);
  const std::vector<std::string> misfits = FindMisfits(*table, declared, options);
  cluster.ChangeSchema(name, [&](pb::Schema& schema) {
    if (schema.declaration() != declaration) schema.set_declaration(declaration);
    if (declaration.empty()) schema.clear_key();
  });
  stats.notes.insert(misfits.begin(), misfits.end());
}

std::unique_ptr<ResultStream> RunSelect(const std::shared_ptr<Table>& table,
                                        const sql::Statement& select, const ReadOptions& options,
                                        Stats& stats) {
  const bool star = select.source == sql::RowSource::kRows &&
                    std::ranges::any_of(select.items, [](const sql::SelectItem& it) {
                      return it.value.kind == sql::Syntax::Kind::kStar;
                    });
  std::optional<TableInfo> sampled;
  if (star && !HasColumnList(table->info())) {
    CheckStarWidth(sampled.emplace(WithSample(*table, options)));
  }
  sql::Plan plan = sql::MakePlan(select, sampled ? *sampled : table->info());
  const auto run = [&](Stats& counts) {
    return sampled ? RunWithStar(table, *sampled, select, options, counts)
                   : RunPlan(table, std::move(plan), options, counts);
  };
  if (select.verb == sql::Verb::kSelect) return run(stats);

  auto listing = std::make_unique<Listing>();
  BeginExplanation(*listing);
  ExplainRead(*table, select, plan, options, stats, *listing);
  if (select.verb == sql::Verb::kAnalyze) {
    const Clock::time_point started = Clock::now();
    Stats counts;
    const uint64_t rows = CountRows(*run(counts));
    ExplainRun(counts, rows, Clock::now() - started, options, *listing);
    stats.Add(counts);
  }
  return listing;
}

}  // namespace

std::unique_ptr<ResultStream> RunStatement(Cluster& cluster, const sql::Statement& statement,
                                           const ReadOptions& options, Stats& stats) {
  const Allowance allowance(options.deadline, options.memory_bytes);
  const sql::Verb verb = statement.verb;
  if (options.dry_run && verb == sql::Verb::kDeclare) {
    Fail(Code::kUsage, "--dry-run is for statements that change rows");
  }
  if (options.read_only && (verb == sql::Verb::kDelete || verb == sql::Verb::kDeclare)) {
    Fail(Code::kDenied, "the connection is read-only");
  }
  auto listing = std::make_unique<Listing>();
  if (verb == sql::Verb::kShowFunctions) {
    listing->Begin({"function"});
    for (const std::string& name : sql::FunctionNames()) listing->Add({name});
    return listing;
  }
  if (verb == sql::Verb::kShowTables) {
    listing->Begin({"name"});
    for (const std::string& name : cluster.ListTables()) listing->Add({name});
    return listing;
  }
  const std::string name = TableOf(cluster, statement);
  if (verb == sql::Verb::kDelete) {
    BulkDelete(cluster, {.table = name, .where = statement.where},
               options.dry_run ? BulkMode::kDryRun : BulkMode::kDelete, options, stats, *listing);
  } else if (verb == sql::Verb::kDeclare) {
    Declare(cluster, name, sql::WithSchemasInline(statement.declaration, options.use_files),
            options, stats);
  } else if (verb == sql::Verb::kDescribe) {
    listing->Begin({"column_name", "column_type"});
    for (const ColumnListing& column : ListColumns(*cluster.Open(name), options)) {
      listing->Add({column.name, column.type});
    }
  } else {
    const std::shared_ptr<Table> table = cluster.Open(name);
    return RunSelect(table, WithPluginCalls(cluster, table->info(), statement), options, stats);
  }
  return listing;
}

void AssumeDeclarations(TableReader& cluster, std::string_view script) {
  if (sql::IsBlank(script)) Fail(Code::kInvalid, "the schema has no DECLARE TABLE statement");
  while (!sql::IsBlank(script)) {
    const size_t size = sql::StatementSize(script);
    const std::string_view text = size > 0 ? script.substr(0, size) : script;
    script.remove_prefix(text.size());
    if (sql::IsBlank(text)) continue;
    const sql::Statement statement = sql::Parse(text);
    if (statement.verb != sql::Verb::kDeclare) {
      Fail(Code::kInvalid, "a schema holds only DECLARE TABLE statements");
    }
    cluster.Assume(TableOf(cluster, statement),
                   sql::WithSchemasInline(statement.declaration, true));
  }
}

}  // namespace harrow::client
