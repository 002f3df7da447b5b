#include "full/statement_host.h"

#include "base/allowance.h"
#include "base/escape.h"
#include "client/explain.h"
#include "full/folds.h"
#include "full/found_keys.h"
#include "full/information_schema.h"
#include "full/walk_table.h"
#include "print/formulas.h"
#include "sql/aggregates.h"
#include "sql/calls.h"
#include "sql/literals.h"
#include "sql/pruning.h"
#include "sql/syntax_text.h"

namespace harrow::full {
namespace {

// Puts `now` in the place of now(), and says whether there was one.
bool FixTime(Syntax& syntax, const Syntax& now) {
  const bool here = syntax.kind == Syntax::Kind::kFunction && syntax.name == "now";
  if (here) syntax = now;
  return here || (!syntax.arguments.empty() && FixTime(syntax.arguments[0], now));
}

}  // namespace

StatementHost::StatementHost(TableReader& cluster, const client::ReadOptions& options,
                             client::Stats& stats)
    : cluster_(cluster),
      run_(options, stats),
      now_{Syntax::Kind::kCast,
           "timestamptz",
           {{.literal = TimeText(Type::kInstant, NowMs() * 1000)}}} {}

void StatementHost::BeginRun() {
  run_.options.deadline.Check();
  run_.lessons.BeginRun();
  run_.bad_cells = 0;
  run_.bad_value = false;
  run_.fold_states.FreeLeftOver();
  run_.held_by_folds = 0;
  tables_.BeginRun();
  orderings_.BeginRun();
  explanation_ = std::make_unique<client::Listing>();
  client::BeginExplanation(*explanation_);
}

bool StatementHost::WouldRunDiffer(const Error& error) {
  if (error.code() != Code::kInvalid) return false;
  if (run_.lessons.again()) return true;
  if (!run_.bad_value || care_ == Care::kLateTests) return false;
  care_ = care_ == Care::kNone ? Care::kRawCells : Care::kLateTests;
  return true;
}

Outcome StatementHost::Settle(Engine& engine, const Respelled& statement, sql::Verb verb) {
  // Each lesson widens a type for good, so only a table that keeps changing could need so many.
  constexpr int kMaxRuns = 200;
  const Allowance allowance(run_.options.deadline, run_.options.memory_bytes);
  for (int runs = 0; runs < kMaxRuns; ++runs) {
    BeginRun();
    try {
      return engine.Run(statement, verb, *this);
    } catch (const Error& error) {
      if (!WouldRunDiffer(error)) throw;
    }
  }
  Fail(Code::kUnavailable,
       "the types of the statement's values keep changing; declare its columns");
}

void StatementHost::Confirm() {
  if (run_.lessons.again()) throw RunAgain();
  run_.bad_value = false;  // TRY has caught it.
  orderings_.Confirm();
  tables_.Confirm();
  if (const uint64_t bad = run_.bad_cells.exchange(0); bad > 0) {
    run_.Count({.bad_cells = bad, .notes = {client::BadCellsNote(bad)}});
  }
}

std::unique_ptr<ResultStream> StatementHost::RunAlone(const Scan& scan) {
  const Tables::Opened& opened = tables_.opened(scan.mention);
  const sql::Statement select = tables_.StatementOf(scan, false);
  sql::Plan plan = tables_.PlanOf(scan, select);
  if (scan.from_star) {
    return client::RunWithStar(opened.table, opened.info, select, run_.options, run_.stats);
  }
  return client::RunPlan(opened.table, std::move(plan), run_.options, run_.stats);
}

bool StatementHost::HasFunction(const std::string& name) const {
  return sql::HasFunction(PluginFunction(name).value_or(name));
}

std::optional<std::string> StatementHost::AggregateNamed(const std::string& name) const {
  const std::string own = PluginFunction(name).value_or(name);
  if (!sql::IsAggregate({Syntax::Kind::kFunction, own})) return {};
  return std::string(sql::UsualAggregateName(own));
}

bool StatementHost::TakesBytes(const std::string& function) const {
  return sql::TakesBytes(PluginFunction(function).value_or(function));
}

std::optional<Syntax> StatementHost::Clock(const std::string& function) const {
  static const std::map<std::string, std::string> kOtherNames = {
      {"current_timestamp", "now"},     {"get_current_timestamp", "now"},
      {"transaction_timestamp", "now"}, {"localtimestamp", "utc_timestamp"},
      {"current_date", "curdate"},      {"today", "curdate"}};
  const auto other = kOtherNames.find(function);
  Syntax call = sql::ReadClock(
      {Syntax::Kind::kFunction, other != kOtherNames.end() ? other->second : function});
  return FixTime(call, now_) ? std::optional(call) : std::nullopt;
}

Syntax StatementHost::Number(const std::string& text) const { return sql::NumberLiteral(text); }

std::string StatementHost::Escaped(const std::string& name) const {
  return Escape(name, Whitespace::kKeep);
}

std::string StatementHost::TextOf(const Syntax& syntax) const {
  return Escape(sql::SyntaxText(syntax));
}

Typing StatementHost::TypeOf(const Syntax& syntax, std::span<const Shape> arguments) {
  return GuessType(run_, syntax, arguments, tables_.examples());
}

std::unique_ptr<Calculator> StatementHost::Calculate(const Syntax& syntax,
                                                     std::span<const Shape> arguments,
                                                     const std::string& key) {
  return MakeCalculator(run_, syntax, arguments, key);
}

std::shared_ptr<Fold> StatementHost::MakeFold(const Syntax& call, std::span<const Shape> arguments,
                                              bool of_censuses) {
  return FoldFor(run_, call, arguments, of_censuses);
}

bool StatementHost::HasTable(const std::string& name) {
  return std::ranges::count(cluster_.ListTables(), name) > 0;
}

bool StatementHost::IsAsStored(size_t mention, const Syntax& value) {
  const pb::Query query = tables_.QueryOf(mention, value);
  return query.expressions(static_cast<int>(query.outputs(0))).op() == pb::Expression::INPUT;
}

// What is made from the key alone does not count: without it, a look-up would become a scan.
bool StatementHost::CanMeetBadCell(size_t mention, const Syntax& value) {
  const pb::Query query = tables_.QueryOf(mention, value);
  return (query.cell_rows() || !query.columns().empty()) &&
         std::ranges::any_of(query.expressions(), [](const pb::Expression& it) {
           return it.op() == pb::Expression::CALL && it.function() != "_like";
         });
}

bool StatementHost::IsNullForNoRow(size_t mention, const Syntax& value) {
  const pb::Query query = tables_.QueryOf(mention, value);
  return sql::IsNullWithNoRow(query, query.outputs(0));
}

bool StatementHost::CanRun(const Scan& scan) {
  try {
    sql::MakePlan(tables_.StatementOf(scan, false), tables_.opened(scan.mention).info);
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::kInvalid && error.code() != Code::kUnsupported) throw;
    return false;
  }
}

std::shared_ptr<KeySet> StatementHost::MakeKeySet(size_t mention, bool nulls_match) {
  return std::make_shared<FoundKeys>(EstimateTable(mention), nulls_match);
}

std::unique_ptr<WalkTable> StatementHost::PlanWalk(std::span<const WalkArgument> arguments) {
  return MakeWalkTable({run_, cluster_, walking_, *explanation_}, arguments);
}

std::vector<Row> StatementHost::Catalog(const std::string& view) {
  return InformationSchema(view, cluster_, run_.options);
}

void StatementHost::ExplainScan(const Scan& scan) {
  const sql::Statement select = tables_.StatementOf(scan, false);
  sql::Steps joined;
  for (const Scan::KeyFilter& filter : scan.key_filters) {
    joined.emplace_back("keys", fmt::format("only where {} is among those of {}",
                                            sql::SyntaxText(filter.value), filter.source));
  }
  client::Stats probed;
  client::ExplainRead(*tables_.opened(scan.mention).table, select, tables_.PlanOf(scan, select),
                      run_.options, probed, *explanation_, joined);
  run_.Count({.paths = probed.paths, .client_calls = probed.client_calls, .notes = probed.notes});
}

bool StatementHost::NeedsFormulaEscape(std::string_view text) const {
  return run_.options.escape_formulas && print::NeedsFormulaEscape(text);
}

}  // namespace harrow::full
