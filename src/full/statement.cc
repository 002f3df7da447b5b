#include "full/statement.h"

#include <fcntl.h>
#include <re2/re2.h>

#include <filesystem>

#include "base/file.h"
#include "client/deferred.h"
#include "client/explain.h"
#include "client/statement.h"
#include "full/lane_stream.h"
#include "full/module.h"
#include "full/respell.h"
#include "full/statement_host.h"
#include "sql/parser.h"

namespace harrow::full {
namespace {

// A statement may run more than once, so what it reads from a pipe is first put in a file.
std::string Spooled(const std::string& path, std::vector<File>& spools) {
  std::error_code absent;
  if (!std::filesystem::is_fifo(path, absent)) return path;
  const File pipe = File::Open(path, O_RDONLY);
  spools.push_back(File::Temporary());
  spools.back().CopyFrom(pipe);
  return spools.back().ReopeningPath();
}

std::optional<sql::SourceSpan> SyntaxErrorSpan(const Error& error) {
  const auto* placed = dynamic_cast<const sql::ErrorAt*>(&error);
  const bool of_syntax = std::string_view(error.what()).starts_with("syntax error");
  return placed != nullptr && of_syntax ? std::optional(placed->span()) : std::nullopt;
}

// Where both parsers fail, the one that has come further knows better what is wrong.
void ThrowIfNoFurther(const Error& theirs, const std::exception_ptr& ours) {
  try {
    std::rethrow_exception(ours);
  } catch (const Error& own) {
    const auto [here, there] = std::pair(SyntaxErrorSpan(own), SyntaxErrorSpan(theirs));
    if (here && there && here->start >= there->start) throw;
  }
}

std::unique_ptr<ResultStream> ResultOf(Outcome outcome, StatementHost& host) {
  if (outcome.scan) return host.RunAlone(*outcome.scan);
  return std::make_unique<LaneStream>(std::move(outcome.rows));
}

std::unique_ptr<ResultStream> Explain(Engine& engine, const Respelled& statement, sql::Verb verb,
                                      TableReader& cluster, const client::ReadOptions& options,
                                      client::Stats& stats) {
  const Clock::time_point started = Clock::now();
  client::Stats counts;
  StatementHost host(cluster, options, counts);
  Outcome outcome = host.Settle(engine, statement, verb);
  std::unique_ptr<client::Listing> steps = host.TakeExplanation();
  if (verb == sql::Verb::kAnalyze) {
    const uint64_t rows = CountRows(*ResultOf(std::move(outcome), host));
    client::ExplainRun(counts, rows, Clock::now() - started, options, *steps);
  }
  stats.Add(counts);
  return steps;
}

// Whether a table that does not exist may be a file, as in FROM "places.csv".
bool MayNameFile(const sql::Statement& statement) {
  static const RE2 kFile(R"((?is).*[.:](csv|tsv|json|jsonl|ndjson|parquet)([.:](gz|zst))?)");
  return statement.verb != sql::Verb::kDelete && statement.verb != sql::Verb::kDeclare &&
         RE2::FullMatch(statement.table, kFile);
}

}  // namespace

AnyStatement::AnyStatement(std::string text, std::vector<Value> parameters)
    : text_(std::move(text)), parameters_(std::move(parameters)) {
  try {
    parsed_ = sql::Parse(text_, parameters_);
  } catch (const Error& error) {
    if (!sql::IsLacking(error) || sql::Tokenize(text_)[0].Is("delete")) throw;
    lack_ = std::current_exception();
  }
}

std::unique_ptr<ResultStream> AnyStatement::RunOwn(Cluster& cluster,
                                                   std::unique_ptr<Engine>& engine,
                                                   const client::ReadOptions& options,
                                                   client::Stats& stats) {
  try {
    if (!parsed_) std::rethrow_exception(lack_);
    if (!MayNameFile(*parsed_)) return client::RunStatement(cluster, *parsed_, options, stats);
    sql::Lack(Code::kUnsupported, "a file in FROM is not supported");
  } catch (const Error& error) {
    if (!sql::IsLacking(error) || (parsed_ && parsed_->verb == sql::Verb::kDelete)) throw;
    lack_ = std::current_exception();
    const auto* placed = dynamic_cast<const sql::ErrorAt*>(&error);
    const auto start = [&] {
      if (!engine) engine = StartEngine(error.what());
    };
    sql::Pointing([&] { return placed != nullptr ? std::optional(placed->span()) : std::nullopt; },
                  start);
  }
  return nullptr;
}

std::vector<ResultField> AnyStatement::Describe(Cluster& cluster, std::unique_ptr<Engine>& engine,
                                                const client::ReadOptions& options) {
  std::vector<sql::Token> tokens = sql::Tokenize(text_);
  if (sql::Among(tokens[0].Word(), {"delete", "declare", "copy"})) return {};
  if (sql::TakeExplain(tokens) != sql::Verb::kSelect) {
    client::Listing steps;
    client::BeginExplanation(steps);
    return steps.fields();
  }
  client::Stats stats;
  if (parsed_) {
    AnyStatement empty = *this;
    empty.parsed_.value().limit = 0;
    if (const auto result = empty.RunOwn(cluster, engine, options, stats)) return result->fields();
  } else {
    RunOwn(cluster, engine, options, stats);
  }
  StatementHost host(cluster, options, stats);
  const Respelled statement = Respell(text_, std::move(tokens), parameters_, std::identity());
  std::vector<ResultField> fields;
  try {
    Outcome outcome = host.Settle(*engine, statement, sql::Verb::kDescribe);
    const std::vector<Shape> shapes = outcome.rows->shapes();
    fields = LaneStream(std::move(outcome.rows)).fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      fields[i].whole = shapes[i].precision == 0 && !host.scales_may_grow();
    }
  } catch (const Error& error) {
    if (lack_) ThrowIfNoFurther(error, lack_);
    throw;
  }
  return fields;
}

std::unique_ptr<ResultStream> AnyStatement::Run(Cluster& cluster, std::unique_ptr<Engine>& engine,
                                                const client::ReadOptions& options,
                                                client::Stats& stats) {
  if (auto result = RunOwn(cluster, engine, options, stats)) return result;
  std::vector<sql::Token> tokens = sql::Tokenize(text_);
  const sql::Verb verb = sql::TakeExplain(tokens);
  const bool writes = tokens[0].Is("copy");
  if (writes && options.dry_run) Fail(Code::kUsage, "--dry-run is for statements that change rows");
  if (writes && !options.use_files) {
    Fail(Code::kDenied, "COPY writes a file, and files are closed to this connection");
  }
  const auto spools = std::make_shared<std::vector<File>>();
  const Respelled statement = Respell(
      text_, std::move(tokens), parameters_,
      [&](const std::string& path) { return options.use_files ? Spooled(path, *spools) : path; });
  const auto run = [=, lack = lack_, &duckdb = *engine, &cluster, &options, &stats] {
    try {
      if (verb != sql::Verb::kSelect) {
        return Explain(duckdb, statement, verb, cluster, options, stats);
      }
      StatementHost host(cluster, options, stats);
      std::unique_ptr<ResultStream> result = ResultOf(host.Settle(duckdb, statement, verb), host);
      spools->clear();
      return result;
    } catch (const Error& error) {
      ThrowIfNoFurther(error, lack);
      throw;
    }
  };
  if (writes || verb != sql::Verb::kSelect) return run();
  return std::make_unique<client::Deferred>(run);
}

}  // namespace harrow::full
