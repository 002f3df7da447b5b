// The scalar function through which Harrow works inside DuckDB's plans.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

struct Call : db::FunctionData {
  enum class Job {
    kExpression,     // `syntax`, of its arguments.
    kRawExpression,  // `syntax`, of one row of `mention`. Its arguments are the row's stored cells.
    kSortKey,        // Of one argument with no type. The typing's key is the id of its order.
    kCollectKeys,    // Adds its argument to `keys`, and is true.
  };

  db::unique_ptr<db::FunctionData> Copy() const override { return db::make_uniq<Call>(*this); }
  bool Equals(const db::FunctionData& other) const override;

  Query* query = nullptr;
  Job job = Job::kExpression;
  Syntax syntax;
  full::Typing typing;
  size_t mention = 0;
  std::shared_ptr<full::KeySet> keys;
  size_t rank = SIZE_MAX;  // Of a condition: its place in the order in which they were written.
};

// Null unless the expression is a call with that job.
Call* CallOf(const db::Expression& expression, Call::Job job = Call::Job::kExpression);

// The arguments must have Harrow's types.
Bound MakeCall(Query& query, Call call, db::vector<Bound> arguments);
Bound MakeExpression(Query& query, Syntax syntax, db::vector<Bound> arguments);
Bound MakeSortKey(Query& query, Bound value, std::string id);

// What messages call an expression's value.
std::string NameOfValue(const db::Expression& expression);

// The same tree, wherever it was written and whatever its arguments are called.
bool SameSyntax(const Syntax& a, const Syntax& b);

void RegisterCalls(db::ExtensionLoader& loader);

}  // namespace harrow::duck
