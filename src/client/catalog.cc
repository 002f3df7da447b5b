#include "client/catalog.h"

#include "client/star.h"

namespace harrow::client {
namespace {

std::string TypeText(const ResultField& field, const sql::TextOrigin& origin) {
  static const std::map<Type, std::string> kNames = {
      {Type::kBytes, "bytes"}, {Type::kBoolean, "boolean"}, {Type::kReal, "double"},
      {Type::kDate, "date"},   {Type::kClock, "timestamp"}, {Type::kInstant, "timestamptz"}};
  if (field.type == Type::kText) {
    return origin.kind == sql::TextOrigin::Kind::kUntyped ? "untyped" : "text";
  }
  if (field.type != Type::kExact) return kNames.at(field.type);
  if (field.fixed) return fmt::format("decimal({},{})", field.precision, field.scale);
  return field.precision > 0 ? "decimal" : "bigint";
}

}  // namespace

std::vector<ColumnListing> ListColumns(Table& table, const ReadOptions& options) {
  const TableInfo info = WithSample(table, options);
  std::vector<ColumnListing> columns;
  for (const sql::TableColumn& column : sql::StarColumns(info, sql::RowSource::kRows)) {
    columns.push_back({column.field.label, TypeText(column.field, column.origin)});
  }
  return columns;
}

}  // namespace harrow::client
