#include "duckdb/copy.h"

#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/replacement_scan.hpp>
#include <duckdb/parser/parsed_data/copy_info.hpp>

#include "duckdb/types.h"

namespace harrow::duck {
namespace {

constexpr const char* kEscapeFunction = "harrow_escape_formula";

// DuckDB writes CSV unless it is told or sees otherwise.
bool IsCsv(const db::CopyInfo& copy) {
  if (!copy.is_format_auto_detected) return db::StringUtil::CIEquals(copy.format, "csv");
  if (const auto format = copy.parsed_options.find("format");
      format != copy.parsed_options.end() && format->second) {
    return db::StringUtil::Contains(db::StringUtil::Lower(format->second->ToString()), "csv");
  }
  return !db::ReplacementScan::CanReplace(copy.file_path, {"parquet", "json", "jsonl", "ndjson"});
}

// Of a column of whole numbers in 128 bits, which DuckDB would write to Parquet as floating point.
bool FitsIn64Bits(const db::ColumnDataCollection& rows, db::column_t column) {
  for (db::DataChunk& chunk : rows.Chunks({column})) {
    db::UnifiedVectorFormat format;
    chunk.data[0].ToUnifiedFormat(format);
    for (size_t row = 0; row < chunk.size(); ++row) {
      const db::idx_t at = format.sel->get_index(row);
      const auto number =
          std::bit_cast<Int128>(db::UnifiedVectorFormat::GetData<db::hugeint_t>(format)[at]);
      if (format.validity.RowIsValid(at) && number != static_cast<int64_t>(number)) return false;
    }
  }
  return true;
}

Parsed Written(const db::ColumnDataCollection& rows, db::column_t column, bool csv) {
  const db::LogicalType& type = rows.Types()[column];
  const std::optional<Shape> shape = ShapeOf(type);
  Parsed value = db::make_uniq<db::PositionalReferenceExpression>(column + 1);
  const auto cast = [&](const db::LogicalType& to) {
    return db::make_uniq<db::CastExpression>(to, std::move(value));
  };
  if (type.InternalType() == db::PhysicalType::INT128 && shape && shape->scale == 0) {
    return cast(FitsIn64Bits(rows, column) ? TypeId::BIGINT
                                           : db::LogicalType::DECIMAL(Decimal::kMaxDigits, 0));
  }
  if (IsText(type)) value = cast(type.id());
  if (!csv || (shape && shape->type != Type::kText)) return value;
  return db::make_uniq<db::FunctionExpression>(kEscapeFunction,
                                               ListOf(Parsed(cast(TypeId::VARCHAR))));
}

void EscapeFormulas(db::DataChunk& chunk, db::ExpressionState& state, db::Vector& result) {
  const full::Host& host = Query::Of(state.GetContext()).host;
  db::UnaryExecutor::Execute<db::string_t, db::string_t>(
      chunk.data[0], result, [&](db::string_t text) {
        const bool escaped = host.NeedsFormulaEscape({text.GetData(), text.GetSize()});
        return escaped ? db::StringVector::AddString(result, "'" + text.GetString())
                       : db::StringVector::AddString(result, text);
      });
}

}  // namespace

db::unique_ptr<db::SQLStatement> TakeQuery(db::CopyStatement& copy) {
  db::CopyInfo& info = *copy.info;
  if (info.is_from) {
    Fail(Code::kUnsupported,
         "COPY ... FROM is not supported; `harrow load` reads a file into a table");
  }
  auto query = db::make_uniq<db::SelectStatement>();
  query->node = std::move(info.select_statement);
  if (query->node) return query;
  auto select = db::make_uniq<db::SelectNode>();
  for (const db::Identifier& name : std::exchange(info.select_list, {})) {
    select->select_list.push_back(db::make_uniq<db::ColumnRefExpression>(name));
  }
  if (select->select_list.empty()) {
    select->select_list.push_back(db::make_uniq<db::StarExpression>());
  }
  select->from_table = db::make_uniq<db::BaseTableRef>();
  select->from_table->Cast<db::BaseTableRef>().SetQualifiedName(
      std::exchange(info.GetQualifiedNameMutable(), {}));
  query->node = std::move(select);
  return query;
}

void GiveRows(db::CopyStatement& copy, db::unique_ptr<db::ColumnDataCollection> rows,
              const std::vector<std::string>& labels, const full::Host& host) {
  const bool csv = IsCsv(*copy.info);
  auto select = db::make_uniq<db::SelectNode>();
  db::vector<db::Identifier> names;
  for (db::column_t column = 0; column < labels.size(); ++column) {
    const bool escaped = csv && host.NeedsFormulaEscape(labels[column]);
    select->select_list.push_back(Written(*rows, column, csv));
    select->select_list.back()->SetAlias(db::Identifier((escaped ? "'" : "") + labels[column]));
    names.emplace_back("column" + std::to_string(column));
  }
  select->from_table = db::make_uniq<db::ColumnDataRef>(std::move(rows), std::move(names));
  select->from_table->alias = "result";
  copy.info->select_statement = std::move(select);
}

void RegisterFormulaEscape(db::ExtensionLoader& loader) {
  loader.RegisterFunction(db::ScalarFunction(
      kEscapeFunction, db::FunctionSignature({db::LogicalType::VARCHAR}, db::LogicalType::VARCHAR),
      EscapeFormulas));
}

}  // namespace harrow::duck
