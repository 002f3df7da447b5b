#include "duckdb/run.h"

#include <condition_variable>
#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/main/result_format.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <thread>

#include "duckdb/copy.h"
#include "duckdb/expressions.h"
#include "duckdb/labels.h"
#include "duckdb/names.h"
#include "duckdb/result_table.h"
#include "duckdb/sources.h"

namespace harrow::duck {
namespace {

using Statement = db::unique_ptr<db::SQLStatement>;

// While it lives, it calls `check` often, and interrupts DuckDB if that throws.
std::jthread Watch(db::Connection& connection, std::function<void()> check) {
  return std::jthread([&connection, check = std::move(check)](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kInterval{20};
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!std::condition_variable_any().wait_for(lock, stop, kInterval,
                                                   [&] { return stop.stop_requested(); })) {
      try {
        check();
      } catch (const std::exception&) {
        connection.Interrupt();
      }
    }
  });
}

// One try at a statement. It has a connection of its own, which ends all that it has started.
class Attempt {
 public:
  Attempt(db::DuckDB& database, const full::Respelled& statement, full::Host& host)
      : database_(database), query_(db::make_shared_ptr<Query>(statement, host)), host_(host) {}

  Query& query() { return *query_; }

  // Throws DuckDB's errors as well as Harrow's.
  full::Outcome Run(sql::Verb verb, NameRepairs& repairs) {
    db::unique_ptr<db::ColumnDataCollection> rows = Select(verb, repairs);
    if (verb == sql::Verb::kDescribe) {
      rows =
          db::make_uniq<db::ColumnDataCollection>(db::Allocator::DefaultAllocator(), query_->types);
      return {TableOf(query_->labels, query_->types, ChunksOf(std::move(rows)))};
    }
    if (query_->stopped) return {.scan = query_->handed_back};
    host_.Confirm();
    std::vector<std::string> labels = query_->labels;
    if (copy_) {
      GiveRows(copy_->Cast<db::CopyStatement>(), std::move(rows), labels, host_);
      db::Connection connection = Connect();
      rows = Execute(connection, std::move(copy_));
      labels = rows->ColumnCount() == 1 ? std::vector<std::string>{"rows"} : query_->labels;
    }
    const db::vector<db::LogicalType> types = rows->Types();
    return {TableOf(std::move(labels), types, ChunksOf(std::move(rows)))};
  }

 private:
  db::Connection Connect() {
    db::Connection connection(database_);
    Query::Attach(*connection.context, query_);
    return connection;
  }

  db::unique_ptr<db::ColumnDataCollection> Select(sql::Verb verb, NameRepairs& repairs) {
    db::Connection connection = Connect();
    db::vector<Statement> statements = Parse(*connection.context);
    LabelItems(*query_, statements);
    ReplaceSources(*query_, statements);
    ResolveNames(*query_, statements, repairs);
    connection.context->RunFunctionInTransaction(
        [&] { Guarded([&] { RewriteExpressions(*query_, *connection.context, statements); }); });
    for (Statement& statement : std::span(statements).first(statements.size() - 1)) {
      Execute(connection, std::move(statement));
    }
    query_->explains = verb == sql::Verb::kExplain || verb == sql::Verb::kAnalyze;
    query_->only_plans = verb == sql::Verb::kExplain || verb == sql::Verb::kDescribe;
    query_->may_hand_back = !copy_;
    return Execute(connection, std::move(statements.back()));
  }

  // A PIVOT may come as several statements, of which the last gives the rows.
  db::vector<Statement> Parse(db::ClientContext& context) {
    db::Parser parser(context);
    parser.ParseQuery(query_->statement.text);
    db::vector<Statement> statements = std::move(parser.statements);
    if (statements.at(0)->type == db::StatementType::MULTI_STATEMENT) {
      statements =
          db::vector<Statement>(std::move(statements[0]->Cast<db::MultiStatement>().statements));
    }
    if (statements.back()->type == db::StatementType::COPY_STATEMENT) {
      copy_ = std::move(statements.back());
      statements.back() = TakeQuery(copy_->Cast<db::CopyStatement>());
    }
    // Each parameter becomes a constant.
    for (Statement& statement : statements) statement->named_param_map.clear();
    return statements;
  }

  // Null if the plan was not to be run.
  db::unique_ptr<db::ColumnDataCollection> Execute(db::Connection& connection,
                                                   Statement statement) {
    statement->query.clear();  // Or DuckDB would quote it in an error, and drop the position.
    const std::jthread watch = Watch(connection, [&] {
      host_.CheckTime();
      host_.ShowProgress();
    });
    const db::unique_ptr<db::QueryResult> result =
        connection.Query(std::move(statement), db::ChunkFormat::BufferManaged());
    if (query_->stopped) return nullptr;
    if (result->HasError()) result->GetErrorObject().Throw();
    return result->TakeCollection();
  }

  db::DuckDB& database_;
  db::shared_ptr<Query> query_;
  full::Host& host_;
  Statement copy_;
};

}  // namespace

full::Outcome RunStatement(db::DuckDB& database, const full::Respelled& statement, sql::Verb verb,
                           full::Host& host) {
  for (NameRepairs repairs;; host.CheckTime()) {
    Attempt attempt(database, statement, host);
    try {
      return attempt.Run(verb, repairs);
    } catch (const db::Exception& failure) {
      const db::ErrorData error(failure);
      if (!repairs.LearnFrom(error)) attempt.query().Throw(error);
    }
  }
}

std::unique_ptr<full::LaneTable> RunScratch(db::DuckDB& database, const full::Scratch& scratch) {
  db::Connection connection(database);
  const std::jthread watch = Watch(connection, scratch.check_time);
  const auto run = [&](Statement statement) {
    db::unique_ptr<db::QueryResult> result =
        connection.Query(std::move(statement), db::ChunkFormat::BufferManaged());
    scratch.check_time();
    result->ThrowIfError();
    return result;
  };
  for (Statement& statement : connection.ExtractStatements(scratch.setup)) {
    run(std::move(statement));
  }
  db::vector<Statement> query = connection.ExtractStatements(scratch.query);
  if (query.size() != 1 || query[0]->type != db::StatementType::SELECT_STATEMENT) {
    Fail(Code::kUnsupported, "on the catalog, anything but a SELECT is not supported");
  }
  RefuseFiles(*query[0]);
  const db::unique_ptr<db::QueryResult> result = run(std::move(query[0]));
  std::vector<std::string> labels;
  for (const db::Identifier& name : result->GetNames()) labels.push_back(NameOf(name));
  const db::vector<db::LogicalType> types = result->GetTypes();
  return TableOf(std::move(labels), types, ChunksOf(result->TakeCollection()));
}

}  // namespace harrow::duck
