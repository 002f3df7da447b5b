#include <absl/strings/match.h>

#include "base/escape.h"
#include "client/statement.h"
#include "expr/query.h"
#include "full/statement.h"
#include "host/errors.h"
#include "sql/sql_text.h"
#include "write/new_rows.h"
#include "write/phases.h"

namespace harrow::write {
namespace {

constexpr const char* kNewFamily = "d";

// A column of the query that has a family loses it, as the new table has its own.
std::string WithoutFamily(const std::string& label) {
  const size_t colon = label.find(':');
  const bool named = colon != std::string::npos && sql::IsPlainWord(label.substr(colon + 1));
  return named ? label.substr(colon + 1) : label;
}

std::vector<std::string> NewNames(const sql::Insert& create, std::span<const ResultField> fields) {
  if (!create.columns.empty() && create.columns.size() != fields.size()) {
    Fail(Code::kInvalid, "the table has {} names for the query's {} columns", create.columns.size(),
         fields.size());
  }
  std::vector<std::string> names = create.columns.empty() ? LabelsOf(fields) : create.columns;
  std::ranges::transform(names, names.begin(), WithoutFamily);
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) == 1) continue;
    Fail(Code::kInvalid, "two columns would be called {}; name one otherwise, with AS",
         Quote(name));
  }
  return names;
}

std::string FindKeyColumn(const std::string& typed, const std::vector<std::string>& names) {
  std::string name = WithoutFamily(typed);
  if (std::ranges::count(names, name) > 0) return name;
  const auto alike = [&](const std::string& it) { return absl::EqualsIgnoreCase(it, name); };
  if (std::ranges::count_if(names, alike) == 1) return *std::ranges::find_if(names, alike);
  Fail(Code::kInvalid, "the KEY has {}, but the query gives {}", Quote(typed),
       Quote(fmt::format("{}", fmt::join(names, ", "))));
}

// Exact numbers stay decimals until all have been seen.
void SetType(const ResultField& of, pb::Schema::Field& field) {
  using Schema = pb::Schema;
  static const std::map<Type, Schema::Kind> kKinds = {
      {Type::kText, Schema::TEXT},       {Type::kBytes, Schema::TEXT},
      {Type::kBoolean, Schema::BOOLEAN}, {Type::kExact, Schema::DECIMAL},
      {Type::kReal, Schema::FLOAT},      {Type::kDate, Schema::DATE},
      {Type::kClock, Schema::TIMESTAMP}, {Type::kInstant, Schema::TIMESTAMPTZ}};
  field.set_kind(kKinds.at(of.type));
  if (of.type != Type::kText) field.set_given(true);
  if (of.type == Type::kBytes) field.set_bytes(true);
  if (of.type != Type::kExact) return;
  field.set_scale(of.scale);
  if (!of.fixed) return;
  field.set_fixed(true);
  field.set_whole_digits(of.precision - of.scale);
}

bool Exists(TableReader& cluster, const std::string& table) {
  try {
    cluster.Open(table);
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound) throw;
    return false;
  }
}

}  // namespace

uint64_t CreateTable(const sql::Insert& create, const std::vector<Value>& parameters,
                     const Context& context) {
  TableInfo table{client::TableOf(context.cluster, create.target), {kNewFamily}};
  try {
    if (Exists(context.cluster, table.name)) FailTableExists(table.name);
  } catch (const Error& error) {
    if (error.code() != Code::kUnfinished || context.options.dry_run) throw;
    context.cluster.Recover(table.name);
  }
  full::AnyStatement query(create.query, parameters);
  const auto result = query.Run(context.cluster, context.duckdb, context.options, context.stats);
  const std::optional<ResultBatch> first = result->Next();
  const std::vector<std::string> names = NewNames(create, result->fields());

  std::optional<size_t> row_key;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == "rowkey") {
      row_key = i;
      continue;
    }
    pb::Schema::Field& field = *table.schema.add_fields();
    field.set_family(kNewFamily);
    field.set_qualifier(names[i]);
    SetType(result->fields()[i], field);
  }
  for (const std::string& typed : create.key) {
    const std::string name = FindKeyColumn(typed, names);
    if (row_key && (name != "rowkey" || create.key.size() > 1)) {
      Fail(Code::kInvalid, "a column called rowkey is the whole key; name it otherwise, with AS");
    }
    if (name.find(':') != std::string::npos ||
        std::ranges::count(table.schema.key(), name, &pb::Column::qualifier) > 0) {
      Fail(Code::kInvalid, "each part of the KEY needs a name of its own, with no colon");
    }
    if (!row_key) *table.schema.add_key() = expr::ColumnNamed(kNewFamily, name);
  }

  Destination destination(table, names.size(), row_key);
  NewRows rows(destination, kNewFamily, false);
  rows.AddAll(*result, first);
  rows.ForEach([](RowMutations) {});
  if (context.options.dry_run) return rows.count();
  pb::Schema schema = table.schema;
  destination.WidenTypes(schema);
  for (pb::Schema::Field& field : *schema.mutable_fields()) {
    if (field.kind() == pb::Schema::DECIMAL && !field.fixed() && field.scale() == 0) {
      field.set_kind(pb::Schema::INTEGER);
    }
  }
  context.cluster.Load(table.name, {.family = kNewFamily,
                                    .schema = schema,
                                    .for_each_row = std::bind_front(&NewRows::ForEach, &rows),
                                    .must_be_new = true,
                                    .watch = {context.options.watch, context.way}});
  return rows.count();
}

}  // namespace harrow::write
