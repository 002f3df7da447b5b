#include "full/information_schema.h"

#include "base/escape.h"
#include "client/catalog.h"

namespace harrow::full {
namespace {

// Its catalog, its schema and its own name.
Row PlaceOf(const std::string& table) {
  const size_t colon = table.find(':');
  return {"harrow", colon == std::string::npos ? "default" : table.substr(0, colon),
          table.substr(colon + 1)};
}

// None, if it cannot be read: the user has no right to, or it is disabled, half loaded or gone.
std::vector<client::ColumnListing> VisibleColumns(const std::string& table, TableReader& cluster,
                                                  client::ReadOptions options) {
  options.path = ReadSettings::Path::kAuto;  // One table with no shim must not fail the whole list.
  try {
    return client::ListColumns(*cluster.Open(table), options);
  } catch (const Error& error) {
    using enum Code;
    if (std::ranges::count(std::array{kDenied, kInvalid, kNotFound, kUnfinished}, error.code()) ==
        0) {
      throw;
    }
    return {};
  }
}

}  // namespace

std::vector<Row> InformationSchema(const std::string& view, TableReader& cluster,
                                   const client::ReadOptions& options) {
  static const std::map<std::string, Row> kLabels = {
      {"schemata", {"catalog_name", "schema_name"}},
      {"tables", {"table_catalog", "table_schema", "table_name", "table_type"}},
      {"columns",
       {"table_catalog", "table_schema", "table_name", "column_name", "ordinal_position",
        "is_nullable", "data_type"}}};
  if (!kLabels.contains(view)) return {};
  std::vector<Row> rows = {kLabels.at(view)};
  std::set<std::string> schemas = {"default"};
  for (const std::string& table : cluster.ListTables()) {
    Row row = PlaceOf(table);
    schemas.insert(std::get<std::string>(row[1]));
    if (view == "tables") rows.emplace_back(row).emplace_back("BASE TABLE");
    if (view != "columns") continue;
    for (int position = 0; const auto& [name, type] : VisibleColumns(table, cluster, options)) {
      row.resize(3);
      row.insert(row.end(), {Escape(name, Whitespace::kKeep), Decimal{++position},
                             name == "rowkey" ? "NO" : "YES", type});
      rows.push_back(row);
    }
  }
  for (const std::string& schema : schemas) {
    if (view == "schemata") rows.push_back({"harrow", schema});
  }
  return rows;
}

}  // namespace harrow::full
