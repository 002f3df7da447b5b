#include "base/allowance.h"
#include "base/escape.h"
#include "client/plugin_functions.h"
#include "client/star.h"
#include "client/statement.h"
#include "full/statement.h"
#include "sql/aggregates.h"
#include "write/checks.h"
#include "write/new_rows.h"
#include "write/phases.h"

namespace harrow::write {
namespace {

// Binds the expressions of VALUES, which have no row to read.
class ConstantBinder : public sql::Binder {
 public:
  ConstantBinder(expr::Expressions& list, int64_t now_ms) : Binder(list), now_ms_(now_ms) {}

 protected:
  std::optional<sql::Term> Resolve(const sql::Syntax& syntax) override {
    if (syntax.kind == sql::Syntax::Kind::kColumn) {
      Fail(Code::kInvalid, "VALUES has no column {}; if it is text, put it in single quotes",
           Quote(syntax.name));
    }
    if (sql::IsAggregate(syntax)) Fail(Code::kInvalid, "VALUES cannot hold an aggregate");
    const bool now = syntax.kind == sql::Syntax::Kind::kFunction && syntax.name == "now" &&
                     syntax.arguments.empty();
    return now ? std::optional(sql::Term{Type::kInstant, Decimal{now_ms_ * 1000}}) : std::nullopt;
  }

 private:
  int64_t now_ms_;
};

void CheckWidth(size_t given, const std::vector<std::string>& names) {
  if (given == names.size()) return;
  Fail(Code::kInvalid, "a row has {} value{} for {} column{}: {}", given, given == 1 ? "" : "s",
       names.size(), names.size() == 1 ? "" : "s",
       Quote(fmt::format("{}", fmt::join(names, ", "))));
}

using Terms = std::vector<sql::Term>;

// Nothing if they need DuckDB. There, the values of a column would first take one type.
std::optional<std::vector<Terms>> WorkOutValues(const sql::Insert& insert,
                                                const std::vector<Value>& parameters,
                                                const std::vector<std::string>& names,
                                                const Destination& destination,
                                                const TableInfo& table, const Context& context) {
  const Allowance allowance(context.options.deadline, context.options.memory_bytes);
  const int64_t now_ms = NowMs();
  std::vector<Terms> rows;
  try {
    for (std::vector<sql::Syntax>& row : sql::ParseValues(insert.query, parameters)) {
      CheckWidth(row.size(), names);
      expr::Expressions list;
      ConstantBinder binder(list, now_ms);
      Terms& terms = rows.emplace_back();
      for (sql::Syntax& value : row) {
        client::BindPluginCalls(context.cluster, table, value);
        terms.push_back(TermFor(destination, terms.size(), binder, value));
        if (!terms.back().constant) sql::Lack(Code::kUnsupported, "that is no constant");
      }
    }
  } catch (const Error& error) {
    if (!sql::IsLacking(error)) throw;
    return {};
  }
  return rows;
}

std::vector<std::string> AllColumns(const TableInfo& table) {
  if (!client::HasColumnList(table)) {
    Fail(Code::kInvalid,
         "table {} has no schema, so list the columns, as in INSERT INTO t (rowkey, {}:name)",
         Quote(table.name), table.families.empty() ? "family" : Escape(table.families[0]));
  }
  pb::Query unused;
  const sql::RowBinder rows(table, unused);
  std::vector<std::string> names;
  for (const sql::SelectItem& item : rows.AllColumns()) {
    // With several families, * has the cell of a loaded key's part.
    const std::string qualifier = item.value.name.substr(item.value.name.find(':') + 1);
    const bool part =
        rows.declaration().loaded_key && std::ranges::count(names, qualifier) == 0 &&
        std::ranges::count(rows.declaration().key, qualifier, &sql::Declared::name) > 0;
    names.push_back(part ? qualifier : item.value.name);
  }
  return names;
}

std::string FamilyOfEmptyRows(const Destination& destination, const TableInfo& table) {
  if (!destination.cells().empty()) return destination.cells()[0].column.family();
  if (table.families.empty()) Fail(Code::kInvalid, "the rows need a column beside their key");
  return table.families[0];
}

}  // namespace

void StageInsert(const sql::Insert& insert, const std::vector<Value>& parameters,
                 const Context& context, StagedRows& staged) {
  const std::shared_ptr<Table> table =
      context.cluster.Open(client::TableOf(context.cluster, insert.target));
  const TableInfo& info = table->info();
  const std::vector<std::string> names = insert.columns.empty() ? AllColumns(info) : insert.columns;
  Destination destination(info, names);
  const bool has_key = destination.HasKey();
  const std::optional<std::string> first_key = CheckWritable(
      context.cluster, table, destination, destination.HasKeyParts(), context.options);
  if (!has_key &&
      !(first_key ? load::MadeUpKeys::Has(*first_key) : !info.schema.fields().empty())) {
    Fail(Code::kInvalid,
         "the rows need a key: list rowkey among the columns, or declare the parts of the ROWKEY "
         "of {}",
         Quote(info.name));
  }
  NewRows rows(destination, FamilyOfEmptyRows(destination, info), first_key.has_value());
  const auto values = insert.of_values
                          ? WorkOutValues(insert, parameters, names, destination, info, context)
                          : std::nullopt;
  if (values) {
    for (const Terms& terms : *values) {
      std::vector<TypedValue> row;
      for (const sql::Term& term : terms) row.push_back({term.type, View(term.constant.value())});
      rows.Add(row);
    }
  } else {
    full::AnyStatement query(insert.query, parameters);
    const auto result = query.Run(context.cluster, context.duckdb, context.options, context.stats);
    const std::optional<ResultBatch> first = result->Next();
    CheckWidth(result->fields().size(), names);
    rows.AddAll(*result, first);
  }
  RowChange change;
  rows.ForEach([&](RowMutations cells) {
    change.row = cells[0].cell.row;
    change.written.assign(cells.begin(), cells.end());
    staged.Add(change);
  });
  if (context.options.dry_run) return;
  WidenSavedTypes(destination, info, context);
  staged.Close({context.cluster.Identity(), info.name});
}

}  // namespace harrow::write
