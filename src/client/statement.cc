#include "client/statement.h"

#include <absl/strings/match.h>

#include "base/allowance.h"
#include "base/escape.h"
#include "base/names.h"
#include "client/bulk_delete.h"
#include "client/explain.h"
#include "client/misfits.h"
#include "sql/calls.h"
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

void RunStatement(Cluster& cluster, sql::Statement statement, const ReadOptions& options,
                  Stats& stats, ResultSink& sink) {
  const Allowance allowance(options.deadline, options.memory_bytes);
  const sql::Verb verb = statement.verb;
  if (verb == sql::Verb::kShowFunctions) {
    sink.Begin({"function"});
    for (const std::string& name : sql::FunctionNames()) sink.Add({name});
    return;
  }
  const std::string name = TableOf(cluster, statement);
  if (verb == sql::Verb::kDelete) {
    return BulkDelete(cluster, {.table = name, .where = statement.where}, BulkMode::kDelete,
                      options, stats, sink);
  }
  const std::unique_ptr<Table> table = cluster.Open(name);
  if (verb == sql::Verb::kDeclare) {
    TableInfo declared = table->info();
    declared.assumed = statement.declaration;
    sql::CheckDeclaration(declared);
    const std::vector<std::string> misfits = FindMisfits(*table, declared, options);
    cluster.Declare(name, statement.declaration);
    return stats.notes.insert(misfits.begin(), misfits.end());
  }
  const sql::Plan plan = sql::MakePlan(std::move(statement), table->info());
  if (verb == sql::Verb::kSelect) return RunPlan(*table, plan, options, stats, sink);
  Explain(*table, plan, verb == sql::Verb::kAnalyze, options, stats, sink);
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
    cluster.Assume(TableOf(cluster, statement), statement.declaration);
  }
}

}  // namespace harrow::client
