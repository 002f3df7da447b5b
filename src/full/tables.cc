#include "full/tables.h"

#include "base/escape.h"
#include "client/plugin_functions.h"
#include "client/statement.h"
#include "client/unknown_column.h"
#include "expr/query.h"
#include "full/found_keys.h"
#include "sql/internal_calls.h"
#include "sql/row_binder.h"
#include "sql/syntax_text.h"

namespace harrow::full {
namespace {

std::string Escaped(const std::string& name) { return Escape(name, Whitespace::kKeep); }

Syntax WithNamesUnescaped(Syntax syntax) {
  if (syntax.kind == Syntax::Kind::kColumn) syntax.name = Unescape(syntax.name);
  for (Syntax& argument : syntax.arguments) argument = WithNamesUnescaped(std::move(argument));
  return syntax;
}

TableNames NamesIn(const TableInfo& info, sql::RowSource source) {
  pb::Query query;
  query.set_cell_rows(source != sql::RowSource::kRows);
  TableNames names{.table = info.name, .sampled = info.sampled && !query.cell_rows()};
  for (const sql::RowBinder rows(info, query); const std::string& name : rows.known_names()) {
    names.known.insert(Escaped(name));
  }
  std::ranges::transform(info.families, std::back_inserter(names.families), Escaped);
  for (const auto& field : info.schema.fields()) {
    names.saved.insert(Escaped(field.family() + ":" + field.qualifier()));
  }
  return names;
}

std::optional<Syntax> AllOf(std::vector<Syntax> conditions) {
  if (conditions.empty()) return {};
  if (conditions.size() == 1) return std::move(conditions[0]);
  return Syntax{Syntax::Kind::kOperator, "and", std::move(conditions)};
}

}  // namespace

void Tables::AddExample(const client::SampledCell& cell) {
  const std::optional<Decimal> number = Decimal::Parse(cell.value);
  if (!number || number->scale == 0) return;
  const std::string qualifier(cell.qualifier);
  for (const std::string& name : {qualifier, fmt::format("{}:{}", cell.family, qualifier)}) {
    std::string& example = examples_[name];
    if (Decimal::Parse(example).value_or(Decimal()).scale < number->scale) example = cell.value;
  }
}

void Tables::Open(std::span<const Mention> mentions) {
  if (!mentions_.empty()) return;
  std::vector<std::string> names;
  std::vector<size_t> positions;
  for (const Mention& mention : mentions) {
    const std::string name =
        client::TableOf(cluster_, {.table = Unescape(mention.table), .dotted = mention.dotted});
    positions.push_back(std::ranges::find(names, name) - names.begin());
    if (positions.back() == names.size()) names.push_back(name);
  }
  for (std::unique_ptr<harrow::Table>& table : cluster_.OpenAll(names)) {
    TableInfo info =
        client::WithSample(*table, run_.options, std::bind_front(&Tables::AddExample, this));
    opened_.push_back({std::move(table), std::move(info)});
  }
  for (size_t i = 0; i < mentions.size(); ++i) {
    Opened& opened = opened_[positions[i]];
    mentions_.push_back({&opened, mentions[i].rows, NamesIn(opened.info, mentions[i].rows)});
  }
}

std::optional<std::string> Tables::PluginFunction(const std::string& name) const {
  std::optional<std::string> found;
  for (const Opened& table : opened_) {
    const std::optional<std::string> own = client::FindPluginFunction(cluster_, table.info, name);
    if (own && found && own != found) {
      Fail(Code::kInvalid, "two of the statement's tables have different plugins for {}()", name);
    }
    if (own) found = own;
  }
  return found;
}

std::string Tables::KeyOf(size_t mention, const Syntax& value) const {
  return opened(mention).info.name + " " + sql::SyntaxText(value);
}

std::vector<Output> Tables::Star(size_t mention) {
  Opened& table = opened(mention);
  const auto [columns, added] = table.stars.try_emplace(rows(mention));
  if (added) columns->second = sql::StarColumns(table.info, rows(mention));
  std::vector<Output> outputs;
  for (const auto& [field, origin] : columns->second) {
    // Messages then call it what the user does.
    const Syntax named{Syntax::Kind::kColumn, field.label};
    outputs.push_back({Escaped(field.label), sql::Internal(sql::kValueCall, {named}),
                       run_.lessons.Guess(field, origin, KeyOf(mention, named))});
  }
  return outputs;
}

Output Tables::Column(size_t mention, const Syntax& value, const std::string& name) {
  Opened& table = opened(mention);
  const Syntax column = sql::Internal(sql::kValueCall, {WithNamesUnescaped(value)});
  const sql::Plan plan = sql::MakePlan({.source = rows(mention), .items = {{column}}}, table.info);
  std::ranges::copy(plan.names.bare, std::back_inserter(table.loose.bare));
  std::ranges::copy(plan.names.folded, std::back_inserter(table.loose.folded));
  return {name, column,
          run_.lessons.Guess(plan.fields[0], plan.origins[0], KeyOf(mention, column))};
}

pb::Query Tables::QueryOf(size_t mention, const Syntax& value) const {
  pb::Query query;
  query.set_cell_rows(rows(mention) != sql::RowSource::kRows);
  sql::RowBinder binder(opened(mention).info, query);
  query.add_outputs(binder.program().Id(binder.Bind(value)));
  return query;
}

std::vector<Output> Tables::RawInputs(size_t mention, const Syntax& value) {
  const pb::Query query = QueryOf(mention, value);
  std::vector<Output> inputs;
  for (int i = 0; i <= (query.cell_rows() ? int{kCellValue} : query.columns_size()); ++i) {
    const std::string name = expr::InputName(query, i);
    const bool of_column = i > 0 && !query.cell_rows();
    const bool time = of_column ? query.columns(i - 1).time() : i == kCellTime;
    Syntax column{Syntax::Kind::kColumn, name};
    if (of_column) {
      column.name = query.columns(i - 1).family() + ":" + query.columns(i - 1).qualifier();
    }
    inputs.push_back({Escaped(name),
                      of_column && time ? Syntax{Syntax::Kind::kFunction, "timestamp", {column}}
                                        : sql::Internal(sql::kStoredCall, {column}),
                      {time ? Shape{Type::kExact} : Shape{.binary = true}}});
  }
  return inputs;
}

sql::Statement Tables::StatementOf(const Scan& scan, bool with_keys) const {
  sql::Statement select{.table = opened(scan.mention).info.name,
                        .source = rows(scan.mention),
                        .where = AllOf(scan.where),
                        .having = AllOf(scan.having),
                        .limit = scan.limit,
                        .offset = scan.offset,
                        .from_star = scan.from_star};
  for (const Output& output : scan.outputs) {
    select.items.push_back({output.value, Unescape(output.name)});
  }
  // Its rows count even if no column of them does.
  const Syntax count{Syntax::Kind::kFunction, "count", {{Syntax::Kind::kStar}}};
  if (scan.grouped && scan.group_by.empty() && !select.having &&
      std::ranges::none_of(select.items, sql::HasAggregate, &sql::SelectItem::value)) {
    select.having = Syntax{Syntax::Kind::kOperator, "<=", {{.literal = Decimal{0}}, count}};
  }
  if (select.items.empty()) select.items.push_back({{.literal = true}, "row"});
  for (const Syntax& key : scan.group_by) {
    select.group_by.push_back(sql::Internal(sql::kValueCall, {key}));
  }
  for (const auto& [key, order] : scan.order_by) {
    select.order_by.emplace_back(sql::Internal(sql::kValueCall, {key}), order);
  }
  if (!with_keys) return select;

  const auto narrows = [&](const Syntax& condition) {
    const sql::Plan plan = sql::PlanRows({.conditions = {condition}}, opened(scan.mention).info);
    return plan.ranges != KeyRanges{KeyRange{}} ||
           std::ranges::any_of(plan.indexed, [](const auto& it) { return it.values.has_value(); });
  };
  std::vector<Syntax> where = scan.where;
  for (const Scan::KeyFilter& filter : scan.key_filters) {
    auto condition =
        static_cast<FoundKeys&>(*filter.keys).Condition(filter.value, [&](const Syntax& it) {
          return select.source != sql::RowSource::kRows || narrows(it);
        });
    if (condition) where.push_back(std::move(*condition));
  }
  select.where = AllOf(std::move(where));
  return select;
}

sql::Plan Tables::PlanOf(const Scan& scan, const sql::Statement& select) const {
  const Opened& table = opened(scan.mention);
  if (scan.from_star) client::CheckStarWidth(table.info);
  sql::Plan plan = sql::MakePlan(select, table.info);
  plan.aliases = aliases_;
  if (select.source != sql::RowSource::kRows) return plan;
  plan.names.folded = table.loose.folded;
  for (const sql::LooseNames::Folded& name : plan.names.folded) {
    expr::InputOf(name.as_typed, *plan.request.mutable_query());
  }
  return plan;
}

void Tables::Notice(size_t mention, const pb::Query& query, const pb::Reply& page) {
  const std::lock_guard lock(mutex_);
  for (int i = 0; i < std::min(page.column_seen_size(), query.columns_size()); ++i) {
    const pb::Column& column = query.columns(i);
    if (page.column_seen(i)) opened(mention).seen.emplace(column.family(), column.qualifier());
  }
}

void Tables::Learn(size_t mention, const client::UnexpectedColumns& unexpected) {
  const std::lock_guard lock(mutex_);
  unexpected_.emplace_back(&opened(mention), unexpected);
  run_.lessons.RunOnceMore();
}

void Tables::BeginRun() {
  for (const auto& [table, unexpected] : std::exchange(unexpected_, {})) {
    unexpected.AddTo(table->info);
    table->stars.clear();
  }
  for (Opened& table : opened_) table.loose = {};
}

void Tables::Confirm() {
  for (Opened& table : opened_) {
    client::KnownColumns known(*table.table, run_.options);
    for (const pb::Column& column : table.loose.bare) {
      if (!table.seen.contains({column.family(), column.qualifier()})) {
        known.Require(column, aliases_);
      }
    }
  }
}

}  // namespace harrow::full
