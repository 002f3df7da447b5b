#include "duckdb/walker.h"

#include <duckdb/parser/parsed_data/create_type_info.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>

namespace harrow::duck {
namespace {

[[noreturn]] void RefuseWrite() {
  Fail(Code::kUnsupported, "a statement that writes is not supported inside another");
}

}  // namespace

void Walker::WalkStatement(db::SQLStatement& statement) {
  using enum db::StatementType;
  if (statement.type == SELECT_STATEMENT) {
    return WalkQuery(*statement.Cast<db::SelectStatement>().node);
  }
  // A PIVOT with no IN first makes a type of its column's values, as text. It then looks for each
  // value by DuckDB's own cast, so that one must stay.
  auto* create = statement.type == CREATE_STATEMENT
                     ? statement.Cast<db::CreateStatement>().info.get()
                     : nullptr;
  if (create == nullptr || create->type != db::CatalogType::TYPE_ENTRY) RefuseWrite();
  db::QueryNode& values =
      *create->Cast<db::CreateTypeInfo>().query->Cast<db::SelectStatement>().node;
  if (values.type == db::QueryNodeType::SELECT_NODE) {
    pivot_cast_ = values.Cast<db::SelectNode>().select_list[0].get();
  }
  WalkQuery(values);
}

void Walker::WalkQuery(db::QueryNode& query) {
  using enum db::QueryNodeType;
  const size_t outer_names = with_names_.size();
  for (auto& [name, with] : query.cte_map.map) {
    WalkQuery(*with->query_node);
    with_names_.push_back(name);
  }
  if (query.type == SELECT_NODE) {
    WalkSelect(query.Cast<db::SelectNode>());
  } else if (query.type == SET_OPERATION_NODE) {
    for (auto& child : query.Cast<db::SetOperationNode>().children) WalkQuery(*child);
    WalkModifiers(query);
  } else if (query.type == RECURSIVE_CTE_NODE) {
    auto& recursive = query.Cast<db::RecursiveCTENode>();
    WalkQuery(*recursive.left);
    with_names_.push_back(recursive.ctename);
    WalkQuery(*recursive.right);
    WalkModifiers(query);
  } else {
    RefuseWrite();
  }
  with_names_.resize(outer_names);
}

void Walker::WalkSelect(db::SelectNode& select) {
  EnterSelect();
  if (select.from_table) WalkSource(select.from_table);
  VisitSelect(select);
  for (Parsed& item : select.select_list) {
    auto* cast = item.get() == pivot_cast_ ? As<db::CastExpression>(*item) : nullptr;
    WalkExpression(cast != nullptr ? cast->ChildMutable() : item);
  }
  for (Parsed& key : select.groups.group_expressions) WalkExpression(key);
  for (Parsed* clause : {&select.where_clause, &select.having, &select.qualify}) {
    WalkExpression(*clause);
  }
  WalkModifiers(select);
  LeaveSelect();
}

void Walker::WalkModifiers(db::QueryNode& query) {
  db::ParsedExpressionIterator::EnumerateQueryNodeModifiers(
      query, [&](Parsed& it) { WalkExpression(it); });
}

void Walker::WalkSource(db::unique_ptr<db::TableRef>& source) {
  using enum db::TableReferenceType;
  const db::TableReferenceType type = source->type;
  if (type == JOIN) {
    auto& join = source->Cast<db::JoinRef>();
    WalkSource(join.left);
    WalkSource(join.right);
    VisitJoin(join);
    WalkExpression(join.condition);
    WalkExpression(join.ranking_expression);
  } else if (type == SUBQUERY) {
    WalkQuery(*source->Cast<db::SubqueryRef>().subquery->node);
  } else if (type == PIVOT) {
    WalkPivot(source->Cast<db::PivotRef>());
  } else if (type == SHOW_REF) {
    const auto& query = source->Cast<db::ShowRef>().query;
    if (!query) {
      Fail(Code::kUnsupported, "SHOW and DESCRIBE of that kind are not supported inside a query");
    }
    WalkQuery(*query);
  } else if (type == EXPRESSION_LIST) {
    for (auto& row : source->Cast<db::ExpressionListRef>().values) {
      for (Parsed& value : row) WalkExpression(value);
    }
  } else if (type == TABLE_FUNCTION) {
    Parsed& call = source->Cast<db::TableFunctionRef>().function;
    WalkSubqueries(*call);
    VisitSetting(call);
    VisitSource(source);
  } else if (type == BASE_TABLE) {
    const db::QualifiedName& name = source->Cast<db::BaseTableRef>().GetQualifiedName();
    const bool of_with = name.Path().size() == 1 || name.Schema() == "recurring";
    if (!of_with || std::ranges::count(with_names_, name.Name()) == 0) VisitSource(source);
  }
}

void Walker::WalkPivot(db::PivotRef& pivot) {
  WalkSource(pivot.source);
  VisitPivot(pivot);
  for (Parsed& aggregate : pivot.aggregates) WalkExpression(aggregate);
  for (db::PivotColumn& column : pivot.pivots) {
    for (Parsed& key : column.pivot_expressions) WalkExpression(key);
  }
}

void Walker::WalkSubqueries(db::ParsedExpression& expression) {
  if (auto* subquery = As<db::SubqueryExpression>(expression)) {
    WalkQuery(*subquery->SubqueryMutable()->node);
  }
  db::ParsedExpressionIterator::EnumerateChildren(
      expression, [&](db::ParsedExpression& it) { WalkSubqueries(it); });
}

void Walker::WalkExpression(Parsed& expression) {
  if (!expression) return;
  WalkSubqueries(*expression);
  VisitExpression(expression);
}

}  // namespace harrow::duck
