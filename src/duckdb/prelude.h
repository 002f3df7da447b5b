// DuckDB's internal API, which only this folder uses. It is that of one release: see
// scripts/fetch-duckdb.sh.
#pragma once

#include <duckdb.hpp>
#include <duckdb/common/serializer/deserializer.hpp>
#include <duckdb/common/serializer/serializer.hpp>
#include <duckdb/common/vector/flat_vector.hpp>
#include <duckdb/common/vector/string_vector.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/list.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/list.hpp>

#include "full/bridge.h"
#include "sql/internal_calls.h"

namespace harrow::duck {

namespace db = duckdb;

using full::Lane;
using full::Shape;
using sql::Syntax;

// Each is a tree: an expression as it was parsed, one that is bound, and a plan.
using Parsed = db::unique_ptr<db::ParsedExpression>;
using Bound = db::unique_ptr<db::Expression>;
using Plan = db::unique_ptr<db::LogicalOperator>;

using ExpressionClass = db::ExpressionClass;
using ExpressionType = db::ExpressionType;
using OperatorType = db::LogicalOperatorType;
using TypeId = db::LogicalTypeId;

template <class T>
bool IsOneOf(const T& value, std::initializer_list<std::type_identity_t<T>> list) {
  return std::ranges::count(list, value) > 0;
}

inline const std::string& NameOf(const db::Identifier& name) { return name.GetIdentifierName(); }

inline std::string Lowered(const db::Identifier& name) {
  return db::StringUtil::Lower(NameOf(name));
}

// Null if it is of another class.
template <class T, class Base>
auto As(Base& expression) -> decltype(&expression.template Cast<T>()) {
  return expression.GetExpressionClass() == T::TYPE ? &expression.template Cast<T>() : nullptr;
}

// Moves them, where a braced list would copy.
template <class T, class... Rest>
db::vector<T> ListOf(T first, Rest... rest) {
  db::vector<T> list;
  list.push_back(std::move(first));
  (list.push_back(std::move(rest)), ...);
  return list;
}

}  // namespace harrow::duck
