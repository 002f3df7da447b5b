// One run of a statement, as DuckDB's callbacks find it.
#pragma once

#include <deque>

#include "duckdb/prelude.h"

namespace harrow::duck {

// One operator, call or cast of the user's, which is to have Harrow's meaning. Its literals are
// inside it. Its other operands are arguments, which DuckDB binds first.
struct Node {
  Syntax syntax;
  Parsed original;  // For DuckDB to bind if Harrow cannot. Argument i is #i+1.
};

struct Query : db::ClientContextState {
  Query(const full::Respelled& text, full::Host& harrow) : statement(text), host(harrow) {}

  static bool IsOn(db::ClientContext& context);
  static Query& Of(db::ClientContext& context);
  static void Attach(db::ClientContext& context, db::shared_ptr<Query> query);

  // The position of the piece in which that byte of the text lies.
  size_t PieceAt(size_t offset) const;
  std::optional<sql::SourceSpan> SpanOf(db::QueryLocation location) const;

  // Its value, if it is a literal or a parameter.
  std::optional<Syntax> LiteralOf(const db::ParsedExpression& expression) const;

  // Throws it as Harrow's, in the terms of the user's statement.
  [[noreturn]] void Throw(const db::ErrorData& error) const;

  // DuckDB copies a plan by serialising it. What Harrow has bound stays here, and goes by number.
  static void Save(db::Serializer& out, const db::FunctionData& data, Query& query);
  static db::unique_ptr<db::FunctionData> Restore(db::Deserializer& in);

  const full::Respelled& statement;
  full::Host& host;

  std::deque<Node> nodes;
  std::vector<full::Scan> mentions;  // Each with all the columns that the statement may name.
  std::vector<size_t> star_sizes;    // How many of those are in *.
  size_t star_exclusions = 0;        // The most that any * leaves out or replaces.
  std::vector<std::unique_ptr<full::WalkTable>> walks;
  std::map<std::string, std::string> respelled_names;  // The user's, by what DuckDB is told.
  std::vector<db::unique_ptr<db::FunctionData>> saved;

  // Of the plan that is being made.
  std::vector<std::string> labels;
  db::vector<db::LogicalType> types;
  bool has_joins = false;
  bool explains = false;
  bool only_plans = false;
  bool may_hand_back = false;  // A scan that is all of the plan need not pass through DuckDB.

  // Set when a plan is not to be run.
  bool stopped = false;
  std::optional<full::Scan> handed_back;
};

// Harrow's error as one of DuckDB's, from which Query::Throw() can make it again.
[[noreturn]] void ThrowThroughDuckDb(const Error& error);

// For the body of each callback that calls Harrow.
template <class Work>
decltype(auto) Guarded(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    ThrowThroughDuckDb(error);
  }
}

// DuckDB's error as Harrow's.
Error ErrorFrom(const db::ErrorData& error);

}  // namespace harrow::duck
