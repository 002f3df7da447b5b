#include "sql/planner.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "expr/query.h"
#include "functions/field_path.h"
#include "functions/of_plugins.h"
#include "host/errors.h"
#include "sql/decimal_sizes.h"
#include "sql/key_ranges.h"
#include "sql/pruning.h"
#include "sql/result_binder.h"

namespace harrow::sql {
namespace {

// The item that `ORDER BY 2` and its like point at, or else `syntax` itself.
const Syntax& FollowPosition(const Statement& select, const Syntax& syntax,
                             std::string_view clause) {
  if (syntax.kind != Syntax::Kind::kLiteral) return syntax;
  const auto* position = std::get_if<Decimal>(&syntax.literal);
  if (position == nullptr || position->scale != 0) {
    Fail(Code::kInvalid, "{} a constant does nothing; names are quoted with \", not '", clause);
  }
  if (position->units < 1 || position->units > select.items.size()) {
    Fail(Code::kInvalid, "{} {} is not a position in SELECT, which lists {}", clause,
         position->units, select.items.size());
  }
  return select.items[static_cast<size_t>(position->units) - 1].value;
}

void ExpandStars(Statement& select, const RowBinder& rows) {
  std::vector<SelectItem> items;
  for (SelectItem& item : select.items) {
    if (item.value.kind != Syntax::Kind::kStar) {
      items.push_back(std::move(item));
      continue;
    }
    const std::vector<SelectItem> all = rows.AllColumns();
    select.from_star = true;
    items.insert(items.end(), all.begin(), all.end());
    if (items.size() > kMaxExpressions) break;
  }
  select.items = std::move(items);
}

bool Aggregates(const Statement& select) {
  return !select.group_by.empty() || select.having ||
         std::ranges::any_of(select.items, HasAggregate, &SelectItem::value) ||
         std::ranges::any_of(select.order_by,
                             [](const auto& key) { return HasAggregate(key.first); });
}

void BindGroupKeys(const Statement& select, RowBinder& rows, ResultBinder& results) {
  if (select.distinct && !Aggregates(select)) {
    for (const SelectItem& item : select.items) results.AddOutput(rows.Bind(item.value));
  }
  for (const Syntax& key : select.group_by) {
    const SelectItem* alias = FindAlias(select, key);
    const bool by_alias = alias != nullptr && !rows.Knows(key.name);
    results.AddOutput(rows.Bind(by_alias ? alias->value : FollowPosition(select, key, "GROUP BY")));
  }
}

// `shown` has the expression of each item of the SELECT.
void BindOrder(const Statement& select, const std::vector<uint32_t>& shown, ResultBinder& results,
               Plan& plan) {
  for (const auto& [key, order] : select.order_by) {
    const SelectItem* alias = FindAlias(select, key);
    const Syntax& syntax =
        alias != nullptr ? alias->value : FollowPosition(select, key, "ORDER BY");
    const Term term = &syntax == &key ? results.BindWithAliases(key) : results.Bind(syntax);
    if (term.constant) continue;
    if (plan.distinct && std::ranges::count(shown, term.id) == 0) {
      Fail(Code::kInvalid, "with SELECT DISTINCT, what is ordered by must be selected");
    }
    plan.columns.push_back(term.id);
    plan.order.push_back({order, term.IsUntyped() ? term.origin.name : ""});
  }
  if (!plan.distinct) return;
  plan.columns.insert(plan.columns.end(), shown.begin(), shown.end());
  plan.order.resize(plan.order.size() + shown.size());
}

// Has each page of a row query return no more than the client can use.
void PushDownLimit(Plan& plan) {
  pb::Query& query = *plan.request.mutable_query();
  for (size_t i = 0; i < plan.order.size(); ++i) {
    const auto& key = plan.expressions[static_cast<int>(plan.columns[plan.fields.size() + i])];
    if (key.op() != pb::Expression::INPUT) return query.clear_order();
    const auto& output =
        query.expressions(static_cast<int>(query.outputs(static_cast<int>(key.input()))));
    if (i == 0 && !query.cell_rows() && !plan.order[0].order.descending &&
        output.op() == pb::Expression::INPUT && output.input() == 0) {
      plan.order.clear();  // Rows come in the order of their keys anyway.
      plan.columns.resize(plan.fields.size());
    } else if (plan.limit != UINT64_MAX) {
      pb::Query::SortKey& pushed = *query.add_order();
      pushed.set_output(key.input());
      pushed.set_descending(plan.order[i].order.descending);
      pushed.set_nulls_first(plan.order[i].order.nulls_first);
      query.set_top(plan.wanted());
    }
  }
  if (plan.order.empty() && plan.limit != UINT64_MAX) plan.request.set_wanted_rows(plan.wanted());
}

ResultField FieldFor(const std::string& label, const Term& term) {
  if (IsInterval(term.type)) {
    Lack(Code::kInvalid, "an interval can only be added to a date or a timestamp");
  }
  const bool bytes = term.type == Type::kText && term.origin.bytes;
  return {label, bytes ? Type::kBytes : term.type};
}

bool Mentions(const Syntax& syntax, const std::string& name) {
  return (syntax.kind == Syntax::Kind::kColumn && syntax.name == name) ||
         std::ranges::any_of(syntax.arguments,
                             [&](const Syntax& it) { return Mentions(it, name); });
}

// Gives a name the case of the one alias that it matches, where it could be no column.
void FoldAliases(Syntax& syntax, const Statement& select, const RowBinder& rows) {
  if (IsAggregate(syntax)) return;
  for (Syntax& argument : syntax.arguments) FoldAliases(argument, select, rows);
  if (syntax.kind != Syntax::Kind::kColumn || rows.Knows(syntax.name)) return;
  const auto matches = [&](const SelectItem& item) {
    return item.has_alias && absl::EqualsIgnoreCase(item.label, syntax.name);
  };
  // With no schema, any name may be a column; but of groups, only one that they are grouped by.
  const bool may_be_column =
      rows.known_names().size() == 1 &&
      (!Aggregates(select) || std::ranges::any_of(select.group_by, [&](const Syntax& key) {
        return Mentions(key, syntax.name);
      }));
  if (!may_be_column && std::ranges::count_if(select.items, matches) == 1) {
    syntax.name = std::ranges::find_if(select.items, matches)->label;
  }
}

// Has the replies name any other column that a row of the result has.
void ExpectOnly(const std::set<std::pair<std::string, std::string>>& columns, pb::Query& query) {
  query.add_cells();
  query.add_expected();  // No cell has an empty family. It keeps the list from being empty.
  for (const auto& [family, qualifier] : columns) {
    *query.add_expected() = expr::ColumnNamed(family, qualifier);
  }
}

// A worker has loaded at most one.
void NamePlugin(const std::string& function, pb::Query& query) {
  if (!functions::IsOfPlugin(function)) return;
  const std::string hash(functions::HashIn(function));
  if (query.has_plugin() && query.plugin() != hash) {
    Fail(Code::kUnsupported, "a table's rows cannot go through functions of two plugins at once");
  }
  query.set_plugin(hash);
}

Plan PlanSelect(Statement& select, const TableInfo& table, bool percentiles_of_text) {
  Plan plan;
  plan.percentiles_of_text = percentiles_of_text;
  pb::Query& query = *plan.request.mutable_query();
  if (select.source != RowSource::kRows) query.set_cell_rows(true);
  if (select.source == RowSource::kVersions) plan.request.set_versions(INT32_MAX);
  RowBinder rows(table, query);
  ExpandStars(select, rows);
  if (std::max(select.items.size(), select.order_by.size()) > kMaxExpressions) {
    Fail(Code::kInvalid, "the statement lists more than the limit of {} columns", kMaxExpressions);
  }
  for (Syntax& key : select.group_by) FoldAliases(key, select, rows);
  for (auto& [key, order] : select.order_by) FoldAliases(key, select, rows);
  if (select.having) FoldAliases(*select.having, select, rows);
  std::vector<std::string> labels(select.items.size());
  std::ranges::transform(select.items, labels.begin(), &SelectItem::label);
  labels = DistinctLabels(std::move(labels));
  plan.limit = select.limit;
  plan.offset = select.offset;
  plan.distinct = select.distinct && Aggregates(select);
  query.set_grouped(select.distinct || Aggregates(select));

  ResultBinder results(select, rows, plan);
  Program& program = results.program();
  if (select.where) query.set_filter(rows.program().Condition(rows.Bind(*select.where)));
  BindGroupKeys(select, rows, results);
  std::vector<uint32_t> shown;
  for (const SelectItem& item : select.items) {
    if (item.has_alias) plan.aliases.insert(item.label);
    const Term term = results.Bind(item.value);
    shown.push_back(program.Id(term));
    plan.columns.push_back(shown.back());
    plan.fields.push_back(FieldFor(labels[plan.fields.size()], term));
    plan.origins.push_back(term.origin);
  }
  if (select.having) plan.having = program.Condition(results.BindWithAliases(*select.having));
  BindOrder(select, shown, results, plan);
  if (!query.grouped()) PushDownLimit(plan);
  SizeDecimals(table.schema, rows.declaration().loaded_key, plan);

  PlanReach(rows, table, plan);
  if (select.from_star && table.sampled && !query.cell_rows()) {
    ExpectOnly(*table.sampled, query);
  } else {
    for (const std::string& it : NeededFamilies(query, table)) plan.request.add_families(it);
  }
  NoteLooseNames(rows, plan);
  return plan;
}

}  // namespace

void PlanReach(const RowBinder& rows, const TableInfo& table, Plan& plan) {
  pb::Query& query = *plan.request.mutable_query();
  plan.ranges = PlanKeys(query, rows);
  plan.indexed = FindIndexedValues(query, table, rows.declaration());
  for (const pb::Expression& it : query.expressions()) NamePlugin(it.function(), query);
  for (const pb::Aggregate& it : query.aggregates()) NamePlugin(it.fold(), query);
}

void NoteLooseNames(const RowBinder& rows, Plan& plan) {
  plan.names = rows.loose_names();
  // The replies then say whether any row has them.
  for (const LooseNames::Folded& name : plan.names.folded) {
    expr::InputOf(name.as_typed, *plan.request.mutable_query());
  }
}

Plan MakePlan(Statement select, const TableInfo& table) {
  Plan plan = PlanSelect(select, table, false);
  if (plan.has_untyped_percentile) {
    plan.for_text = std::make_shared<Plan>(PlanSelect(select, table, true));
  }
  return plan;
}

std::vector<TableColumn> StarColumns(const TableInfo& table, RowSource source) {
  constexpr size_t kAtOnce = 200;  // A plan has a limit.
  pb::Query query;
  query.set_cell_rows(source != RowSource::kRows);
  const RowBinder rows(table, query);
  const std::vector<SelectItem> all = rows.AllColumns();
  std::vector<TableColumn> columns;
  while (columns.size() < all.size()) {
    const auto some = std::span(all).subspan(columns.size());
    Statement select{.source = source};
    select.items.assign(some.begin(),
                        some.begin() + std::min<ptrdiff_t>(std::ssize(some), kAtOnce));
    const Plan plan = MakePlan(select, table);
    for (size_t i = 0; i < select.items.size(); ++i) {
      columns.push_back({plan.fields[i], plan.origins[i]});
      ResultField& field = columns.back().field;
      if (field.precision == 0 && rows.declaration().MayHaveFraction(field.label)) {
        field.precision = Decimal::kMaxDigits;
      }
    }
  }
  return columns;
}

bool MayBeAmbiguous(const pb::Query& query) {
  return std::ranges::any_of(functions::AllFunctions(), [&](const functions::Function& it) {
    return it.refusal == functions::Function::Refusal::kAmbiguous &&
           std::ranges::count(query.expressions(), it.name, &pb::Expression::function) > 0;
  });
}

void CheckDeclaration(const TableInfo& table) {
  pb::Query query;
  RowBinder rows(table, query);
  for (const Declared& part : rows.declaration().key) rows.BindColumn(part.name, false);
  for (const Declared& column : rows.declaration().columns) {
    rows.BindColumn(column.name, false);
    if (column.path) functions::ParseFieldPath(*column.path);
  }
  for (const CellFormat& format : rows.declaration().formats) {
    rows.FindColumn(format.column);
    ReadCellSchema(format);
  }
  if (const auto& marker = rows.declaration().marker) rows.FindColumn(*marker);
}

Plan PlanRows(const RowChoice& choice, const TableInfo& table) {
  Plan plan;
  pb::Query& query = *plan.request.mutable_query();
  RowBinder rows(table, query);
  if (choice.key_column) rows.TakeAsKey(*choice.key_column);
  if (const auto& all = choice.conditions; !all.empty()) {
    const Syntax both = all.size() == 1 ? all[0] : Syntax{Syntax::Kind::kOperator, "and", all};
    query.set_filter(rows.program().Condition(rows.Bind(both)));
  }
  for (const std::string& column : choice.columns) {
    query.add_outputs(rows.program().Id(rows.BindColumn(column, true)));
  }
  PlanReach(rows, table, plan);
  plan.ranges = Intersect(choice.ranges, plan.ranges);
  NoteLooseNames(rows, plan);
  if (choice.families.empty()) return plan;
  for (const std::string& family : choice.families) CheckFamily(table, family);
  expr::ReadFamilies({choice.families.begin(), choice.families.end()}, plan.request);
  return plan;
}

}  // namespace harrow::sql
