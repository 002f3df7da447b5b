#include "duckdb/explain.h"

#include <duckdb/planner/column_binding_map.hpp>
#include <duckdb/planner/operator/logical_cte.hpp>
#include <duckdb/planner/operator/logical_cteref.hpp>

#include "duckdb/aggregates.h"
#include "duckdb/calls.h"
#include "duckdb/plans.h"
#include "duckdb/walk_function.h"

namespace harrow::duck {
namespace {

using Texts = std::vector<std::string>;

std::string Joined(const Texts& texts, std::string_view between = ", ") {
  return fmt::format("{}", fmt::join(texts, between));
}

void ListSources(const Query& query, db::LogicalOperator& op, Texts& names) {
  std::string name;
  if (const std::optional<ScanNode> node = ScanNode::Of(op)) {
    name = query.host.NamesOf(node->scan().mention).table;
  } else if (WalkOf(op) != nullptr) {
    name = "the walk";
  } else if (op.type == OperatorType::LOGICAL_GET) {
    const auto& get = op.Cast<db::LogicalGet>();
    const bool of_file =
        !get.parameters.empty() && get.parameters[0].type().id() == TypeId::VARCHAR;
    name = of_file ? get.parameters[0].ToSQLString() : NameOf(get.function.GetName()) + "()";
  } else if (op.children.empty()) {
    name = op.type == OperatorType::LOGICAL_CTE_REF     ? "saved rows"
           : op.type == OperatorType::LOGICAL_DELIM_GET ? "the outer query"
                                                        : "values";
  }
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  for (const Plan& child : op.children) ListSources(query, *child, names);
}

// The first function in it that is not Harrow's.
std::optional<std::string> OwnFunction(const db::Expression& expression) {
  std::optional<std::string> found;
  db::ExpressionIterator::VisitExpression<db::BoundFunctionExpression>(
      expression, [&](const db::BoundFunctionExpression& it) {
        const std::string& name = NameOf(it.Function().GetName());
        const bool plain = it.GetExpressionType() == ExpressionType::BOUND_FUNCTION &&
                           !name.starts_with("harrow_") && !name.starts_with("__");
        if (!found && plain) found = name;
        for (const Bound& child : it.GetChildren()) {
          if (!found) found = OwnFunction(*child);
        }
      });
  return found;
}

class Explainer {
 public:
  explicit Explainer(Query& query) : query_(query), host_(query.host) {}

  void Visit(db::LogicalOperator& op) {
    // A join reads its second side first.
    const bool backwards = IsJoin(op) && op.type != OperatorType::LOGICAL_DELIM_JOIN;
    for (size_t i = 0; i < op.children.size(); ++i) {
      Visit(*op.children[backwards ? op.children.size() - 1 - i : i]);
      if (i == 0) NoteSavedRows(op);
    }
    if (const std::optional<ScanNode> node = ScanNode::Of(op)) return VisitScan(*node);
    ForEachExpression(op, [&](Bound& expression) {
      ForEachColumn(expression, [&](db::BoundColumnRefExpression& column, Bound&) {
        if (names_.contains(column.Binding())) {
          column.SetAlias(db::Identifier(names_.at(column.Binding())));
        }
      });
    });
    IsJoin(op) ? VisitJoin(op) : VisitOther(op);
  }

 private:
  // The first child of a WITH gives rows that its second may read several times.
  void NoteSavedRows(db::LogicalOperator& op) {
    if (op.type != OperatorType::LOGICAL_MATERIALIZED_CTE) return;
    saved_[op.Cast<db::LogicalCTE>().table_index.index] = op.children[0]->GetColumnBindings();
    Step("save", "rows of " + SourcesText(query_, *op.children[0]), "later steps read them");
  }

  void NameSavedColumns(const db::LogicalCTERef& reader) {
    const std::vector<db::ColumnBinding>& saved = saved_[reader.cte_index.index];
    for (size_t i = 0; i < saved.size(); ++i) {
      if (names_.contains(saved[i])) {
        names_[{reader.table_index, db::ProjectionIndex(i)}] = names_.at(saved[i]);
      }
    }
  }

  std::string Text(Bound& expression) const {
    if (db::BoundCastExpression::IsCast(*expression)) return Text(Uncast(expression));
    const Leaf named = [&](Bound& it) { return sql::ArgumentAt(0, LeafText(it)); };
    auto* aggregate = As<db::BoundAggregateExpression>(*expression);
    const std::optional<Syntax> call =
        aggregate != nullptr ? LiftAggregate(*aggregate, named) : std::nullopt;
    return host_.TextOf(call ? *call : Lift(expression, named).value());
  }

  std::string LeafText(Bound& leaf) const {
    if (db::BoundCastExpression::IsCast(*leaf)) return Text(Uncast(leaf));
    if (CallOf(*leaf, Call::Job::kSortKey) != nullptr) {
      return Text(leaf->Cast<db::BoundFunctionExpression>().GetChildrenMutable()[0]);
    }
    if (leaf->GetExpressionClass() != ExpressionClass::BOUND_COLUMN_REF) leaf->ClearAlias();
    return NameOfValue(*leaf);
  }

  Texts TextsOf(db::vector<Bound>& expressions, db::TableIndex table = {}) {
    Texts texts;
    for (Bound& expression : expressions) {
      texts.push_back(Text(expression));
      if (table.IsValid()) names_[{table, db::ProjectionIndex(texts.size() - 1)}] = texts.back();
    }
    return texts;
  }

  std::string KeysText(db::vector<db::BoundOrderByNode>& keys) const {
    Texts texts;
    for (db::BoundOrderByNode& key : keys) {
      texts.push_back(Text(key.expression) +
                      (key.type == db::OrderType::DESCENDING ? " DESC" : ""));
    }
    return Joined(texts);
  }

  // Why the operator is not a part of a scan.
  std::string Reason(db::LogicalOperator& op) const {
    std::optional<std::string> own;
    ForEachExpression(op, [&](Bound& expression) {
      auto* aggregate = As<db::BoundAggregateExpression>(*expression);
      if (aggregate != nullptr && !LiftAggregate(*aggregate, [](Bound&) { return Syntax(); })) {
        own = NameOfValue(*aggregate).substr(0, NameOfValue(*aggregate).find('('));
      }
      if (!own) own = OwnFunction(*expression);
    });
    if (own) {
      return fmt::format("only DuckDB has {}",
                         std::isalpha((*own)[0]) != 0 ? *own + "()" : "that " + *own);
    }
    db::LogicalOperator* below = op.children.empty() ? &op : op.children[0].get();
    while (below->type == OperatorType::LOGICAL_PROJECTION) below = below->children[0].get();
    const std::optional<ScanNode> node = ScanNode::Of(*below);
    if (!node) return IsJoin(*below) ? "it needs the joined rows" : "it follows a step here";
    if (node->scan().grouped) return "it needs the merged totals";
    return node->scan().limited() ? "it comes after a LIMIT" : "the servers cannot do all of it";
  }

  void Step(const std::string& step, const std::string& detail, const std::string& reason) const {
    host_.ExplainStep(step, fmt::format("{} ({})", detail, reason));
  }

  void VisitScan(const ScanNode& node) {
    const db::vector<db::ColumnBinding> columns = node.get().GetColumnBindings();
    for (const db::ColumnBinding& column : columns) {
      names_[column] =
          host_.TextOf(node.OutputOf(db::BoundColumnRefExpression(TypeId::BOOLEAN, column))->value);
    }
    host_.ExplainScan(node.Pruned());
  }

  void VisitJoin(db::LogicalOperator& op) {
    using enum db::JoinType;
    static const std::map<db::JoinType, std::string> kKinds = {
        {INNER, "join"},          {LEFT, "left join"},
        {RIGHT, "right join"},    {OUTER, "full join"},
        {SEMI, "keep if found"},  {RIGHT_SEMI, "keep if found"},
        {ANTI, "keep if absent"}, {RIGHT_ANTI, "keep if absent"},
        {MARK, "test if found"},  {SINGLE, "look up"}};
    Texts conditions;
    if (db::LogicalComparisonJoin* join = ComparisonJoinOf(op)) {
      for (db::JoinCondition& it : join->conditions) {
        conditions.push_back(!it.IsComparison()
                                 ? Text(it.JoinExpressionReference())
                                 : fmt::format("{} {} {}", Text(it.LeftReference()),
                                               db::ExpressionTypeToOperator(it.GetComparisonType()),
                                               Text(it.RightReference())));
      }
    } else {
      ForEachExpression(op, [&](Bound& it) { conditions.push_back(Text(it)); });
    }
    const bool plain = IsOneOf(
        op.type, {OperatorType::LOGICAL_CROSS_PRODUCT, OperatorType::LOGICAL_POSITIONAL_JOIN});
    const db::JoinType type = plain ? INNER : op.Cast<db::LogicalJoin>().join_type;
    if (type == MARK) {
      names_[{op.Cast<db::LogicalJoin>().mark_index, db::ProjectionIndex(0)}] = "found";
    }
    const size_t first = type == RIGHT_SEMI || type == RIGHT_ANTI ? 1 : 0;
    Step(kKinds.at(type),
         fmt::format("{} with {}{}{}", SourcesText(query_, *op.children[first]),
                     SourcesText(query_, *op.children[1 - first]),
                     conditions.empty() ? "" : ", on ", Joined(conditions, " AND ")),
         "no server has both");
  }

  void VisitGrouping(db::LogicalAggregate& grouping) {
    const std::string keys = Joined(TextsOf(grouping.groups, grouping.group_index));
    const std::string totals = Joined(TextsOf(grouping.expressions, grouping.aggregate_index));
    const size_t sets = grouping.grouping_sets.size();
    Step(
        "aggregate",
        fmt::format("{}{}{}", totals.empty() ? "groups" : totals, keys.empty() ? "" : " by " + keys,
                    sets > 1 ? fmt::format(", in {} sets of keys", sets) : ""),
        Reason(grouping));
  }

  void VisitOther(db::LogicalOperator& op) {
    using enum db::LogicalOperatorType;
    static const std::map<OperatorType, std::string> kSteps = {
        {LOGICAL_UNION, "union"},         {LOGICAL_EXCEPT, "except"},
        {LOGICAL_INTERSECT, "intersect"}, {LOGICAL_DISTINCT, "distinct"},
        {LOGICAL_UNNEST, "unnest"},       {LOGICAL_PIVOT, "pivot"},
        {LOGICAL_SAMPLE, "sample"},       {LOGICAL_RECURSIVE_CTE, "recursion"}};
    if (op.type == LOGICAL_CTE_REF) {
      NameSavedColumns(op.Cast<db::LogicalCTERef>());
    } else if (const full::WalkTable* walk = WalkOf(op)) {
      walk->Explain();
    } else if (op.type == LOGICAL_GET) {
      Step("read", SourcesText(query_, op), "it is on this machine");
    } else if (op.type == LOGICAL_PROJECTION) {
      const Texts texts = TextsOf(op.expressions, op.GetTableIndex()[0]);
      for (size_t i = 0; i < texts.size(); ++i) {
        if (OwnFunction(*op.expressions[i])) return Step("work out", texts[i], Reason(op));
      }
    } else if (op.type == LOGICAL_FILTER) {
      if (CallOf(*op.expressions[0], Call::Job::kCollectKeys) == nullptr) {
        Step("filter", Joined(TextsOf(op.expressions), " AND "), Reason(op));
      }
    } else if (op.type == LOGICAL_AGGREGATE_AND_GROUP_BY) {
      VisitGrouping(op.Cast<db::LogicalAggregate>());
    } else if (op.type == LOGICAL_WINDOW) {
      Step("window", Joined(TextsOf(op.expressions, op.GetTableIndex()[0])),
           "it needs the rows of all regions");
    } else if (op.type == LOGICAL_ORDER_BY) {
      Step("sort", KeysText(op.Cast<db::LogicalOrder>().orders), Reason(op));
    } else if (op.type == LOGICAL_TOP_N) {
      auto& top = op.Cast<db::LogicalTopN>();
      Step("top", fmt::format("{} by {}", top.limit, KeysText(top.orders)), Reason(op));
    } else if (op.type == LOGICAL_LIMIT) {
      const db::BoundLimitNode& limit = op.Cast<db::LogicalLimit>().limit_val;
      const bool constant = limit.Type() == db::LimitNodeType::CONSTANT_VALUE;
      Step("limit", constant ? std::to_string(limit.GetConstantValue()) : "the first rows",
           Reason(op));
    } else if (kSteps.contains(op.type)) {
      Step(kSteps.at(op.type), "of " + SourcesText(query_, op),
           op.children.size() > 1 ? "no server has both" : Reason(op));
    }
  }

  Query& query_;
  full::Host& host_;
  db::column_binding_map_t<std::string> names_;
  std::map<db::idx_t, std::vector<db::ColumnBinding>> saved_;  // The columns of each WITH.
};

}  // namespace

void ExplainPlan(Query& query, db::LogicalOperator& plan) { Explainer(query).Visit(plan); }

std::string SourcesText(const Query& query, db::LogicalOperator& op) {
  Texts names;
  ListSources(query, op, names);
  if (names.size() > 2) return fmt::format("({} and {} more)", names[0], names.size() - 1);
  return names.size() == 1 ? names[0] : "(" + Joined(names) + ")";
}

}  // namespace harrow::duck
