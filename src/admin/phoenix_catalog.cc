#include "admin/phoenix_catalog.h"

#include <absl/strings/str_split.h>

#include "base/escape.h"
#include "client/read.h"
#include "client/result_sink.h"
#include "sql/sql_text.h"

namespace harrow::admin {
namespace {

// Of up to four bytes. Each gives 0 for any other size.
int64_t UnsignedOf(const std::string& bytes) {
  return bytes.empty() || bytes.size() > 4
             ? 0
             : static_cast<int64_t>(LeadingWord(bytes) >> (64 - 8 * bytes.size()));
}

int64_t FirstBitOf(const std::string& bytes) {
  return bytes.empty() || bytes.size() > 4 ? 0 : int64_t{1} << (8 * bytes.size() - 1);
}

// A row of the catalog: that of the table, or of one of its columns.
struct CatalogRow {
  std::string column;
  std::string family;  // Empty for a part of the key.
  std::map<std::string, std::string> cells = {};

  // Its integers have their sign bit flipped.
  int64_t Number(const std::string& name) const {
    return UnsignedOf(Text(name)) - FirstBitOf(Text(name));
  }

  std::string Text(const std::string& name) const {
    return cells.contains(name) ? cells.at(name) : "";
  }
};

struct PhoenixType {
  std::string_view declared;
  bool fixed_width = true;  // By its type, or by its COLUMN_SIZE.
};

// By DATA_TYPE, which is JDBC's number where there is one.
const PhoenixType* FindPhoenixType(int64_t number) {
  static const std::map<int64_t, PhoenixType> kTypes = {
      {12, {"text", false}},
      {-3, {"text", false}},
      {-2, {"text"}},
      {1, {"BINARY phoenix_char"}},
      {-5, {"BINARY phoenix_long"}},
      {4, {"BINARY phoenix_int"}},
      {5, {"BINARY phoenix_short"}},
      {-6, {"BINARY phoenix_byte"}},
      {6, {"BINARY phoenix_float"}},
      {8, {"BINARY phoenix_double"}},
      {3, {"BINARY phoenix_decimal", false}},
      {16, {"BINARY phoenix_boolean"}},
      {91, {"BINARY phoenix_date"}},
      {92, {"BINARY phoenix_time"}},
      {93, {"BINARY phoenix_timestamp"}},
      {10, {"BINARY long"}},
      {9, {"BINARY int"}},
      {13, {"BINARY short"}},
      {11, {"BINARY byte"}},
      {14, {"BINARY float"}},
      {15, {"BINARY double"}},
      {19, {"BINARY phoenix_unsigned_date"}},
      {18, {"BINARY phoenix_unsigned_time"}},
      {20, {"BINARY phoenix_unsigned_timestamp"}}};
  const auto found = kTypes.find(number);
  return found == kTypes.end() ? nullptr : &found->second;
}

// A key is the tenant, the schema, the table, the column and its family, between zero bytes.
std::vector<CatalogRow> ReadCatalogRows(std::unique_ptr<Table> catalog, const std::string& table,
                                        const client::ReadOptions& options) {
  const size_t mark = table.find_first_of(":.");
  const std::string key = '\0' + (mark == std::string::npos ? "" : table.substr(0, mark)) + '\0' +
                          table.substr(mark + 1);
  std::vector<CatalogRow> rows;
  std::string last_key;
  client::RowVisitor keep([&](const Row& cell) {
    const auto text = [&](size_t field) { return std::get<std::string>(cell[field]); };
    if (std::exchange(last_key, text(0)) != text(0)) {
      std::vector<std::string> parts = absl::StrSplit(last_key, '\0');
      parts.resize(5);
      rows.push_back({parts[3], parts[4]});
    }
    rows.back().cells[text(2)] = text(4);
  });
  client::Stats unused;
  keep.Pour(*client::ScanCells(std::move(catalog), {key, key + '\x01'}, UINT64_MAX,
                               client::ReadOptions::Until(options.deadline), unused));
  return rows;
}

std::vector<CatalogRow> FindCatalogRows(TableReader& cluster, const std::string& table,
                                        const client::ReadOptions& options) {
  std::vector<CatalogRow> rows;
  for (const char* name : {"SYSTEM.CATALOG", "SYSTEM:CATALOG"}) {
    try {
      if (rows.empty()) rows = ReadCatalogRows(cluster.Open(name), table, options);
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound) throw;
    }
  }
  return rows;
}

// Those of all the table's views share one table.
bool HasViewIndexes(TableReader& cluster, std::string table) {
  table.insert(table.find(':') + 1, "_IDX_");
  try {
    cluster.Open(table);
    return true;
  } catch (const Error& error) {
    return error.code() != Code::kNotFound;
  }
}

class CatalogReader {
 public:
  explicit CatalogReader(const CatalogRow& table) : table_(table) {}

  Survey::Item KeyPart(const CatalogRow& row, bool last) {
    constexpr int kVarBinary = -3;
    const PhoenixType* type = FindPhoenixType(row.Number("DATA_TYPE"));
    std::string declared = TypeOf(row);
    if (type != nullptr && type->fixed_width &&
        (declared.starts_with("text") || declared.starts_with("BINARY phoenix_char"))) {
      declared += fmt::format(" WIDTH {}", row.Number("COLUMN_SIZE"));
    }
    // A VARBINARY can only be last, and may hold any byte.
    const bool ended =
        type != nullptr && !type->fixed_width && row.Number("DATA_TYPE") != kVarBinary;
    const std::string name = Unique(row);
    std::string text =
        fmt::format("{} {}{}", sql::SqlName(name), declared,
                    ended && (!last || declared.starts_with("text")) ? " UNTIL X'00'" : "");
    if (const int64_t buckets = table_.Number("SALT_BUCKETS"); buckets > 0 && names_.size() == 2) {
      text.insert(0, fmt::format("SALT BINARY WIDTH 1 BUCKETS {} HASH phoenix, ", buckets));
    }
    return {true, name, declared, kSource, text, RemarkOn(row)};
  }

  Survey::Item Column(const CatalogRow& row) {
    constexpr int kSingleCell = 2;
    constexpr int kFirstEncodedQualifier = 11;
    const std::string qualifier =
        row.cells.contains("COLUMN_QUALIFIER") ? row.Text("COLUMN_QUALIFIER") : row.column;
    std::string source = sql::SqlString(row.family + ":" + qualifier);
    if (table_.Number("IMMUTABLE_STORAGE_SCHEME") == kSingleCell) {
      source = fmt::format("{} FIELD {}", sql::SqlString(row.family + ":1"),
                           NumberOf(qualifier) - kFirstEncodedQualifier + 1);
    }
    std::string name = Unique(row);
    std::string remark = RemarkOn(row);
    // What Phoenix fills in when it reads is not in the cells, so the name must not promise it.
    if (const std::string otherwise = row.Text("COLUMN_DEF"); !otherwise.empty()) {
      name = Unique({name + "_AS_STORED", row.family});
      remark =
          fmt::format("Phoenix gives its DEFAULT, {}, where no cell is stored", Quote(otherwise));
    }
    std::string type = TypeOf(row);
    if (type == "BINARY phoenix_char") type += fmt::format(" WIDTH {}", row.Number("COLUMN_SIZE"));
    return {false,
            name,
            TypeOf(row),
            kSource,
            fmt::format("{} {} FROM {}", sql::SqlName(name), type, source),
            remark};
  }

  // It is in the first family that a column has. With encoded names it is the int 0.
  Survey::Item Marker(std::string family) const {
    if (family.empty()) family = table_.Text("DEFAULT_COLUMN_FAMILY");
    const bool encoded =
        table_.cells.contains("ENCODING_SCHEME") && table_.Number("ENCODING_SCHEME") != 0;
    const std::string column =
        (family.empty() ? "0" : family) + ":" + (encoded ? std::string(4, '\0') : "_0");
    return {false, column, "marker", kSource, "PHOENIX MARKER " + sql::SqlString(column)};
  }

 private:
  static constexpr const char* kSource = "from Phoenix's catalog";

  static std::string TypeOf(const CatalogRow& row) {
    constexpr int kDescending = 1;
    const PhoenixType* type = FindPhoenixType(row.Number("DATA_TYPE"));
    if (type == nullptr) return "untyped";
    return std::string(type->declared) + (row.Number("SORT_ORDER") == kDescending ? " DESC" : "");
  }

  static std::string RemarkOn(const CatalogRow& row) {
    return FindPhoenixType(row.Number("DATA_TYPE")) == nullptr
               ? "Harrow does not read its type, such as an array"
               : "";
  }

  // An encoded qualifier is its number, with the first bit flipped if it takes one byte or two.
  static int64_t NumberOf(const std::string& qualifier) {
    const int64_t number = UnsignedOf(qualifier);
    return qualifier.size() <= 2 ? number ^ FirstBitOf(qualifier) : number;
  }

  std::string Unique(const CatalogRow& row) {
    std::string name = row.column;
    while (!names_.insert(name).second) name += "_" + row.family;
    return name;
  }

  const CatalogRow& table_;
  std::set<std::string> names_ = {"rowkey"};
};

}  // namespace

std::vector<Survey::Item> ReadPhoenixCatalog(TableReader& cluster, const std::string& table,
                                             const client::ReadOptions& options) {
  std::vector<CatalogRow> rows;
  try {
    rows = FindCatalogRows(cluster, table, options);
  } catch (const Error& error) {
    if (error.code() != Code::kDenied) throw;
  }
  if (rows.empty() || !rows[0].column.empty()) return {};
  const CatalogRow header = rows[0];
  // The others link the table to its indexes and views.
  std::erase_if(rows, [](const CatalogRow& it) {
    return it.column.empty() || !it.cells.contains("DATA_TYPE");
  });
  std::ranges::sort(rows, {}, [](const CatalogRow& it) {
    return std::tuple(!it.family.empty(), it.Number("KEY_SEQ"), it.Number("ORDINAL_POSITION"));
  });
  CatalogReader reader(header);
  std::vector<Survey::Item> items;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool last_part = i + 1 == rows.size() || !rows[i + 1].family.empty();
    items.push_back(rows[i].family.empty() ? reader.KeyPart(rows[i], last_part)
                                           : reader.Column(rows[i]));
  }
  const auto first_column =
      std::ranges::find_if(rows, [](const CatalogRow& it) { return !it.family.empty(); });
  items.push_back(reader.Marker(first_column != rows.end() ? first_column->family : ""));
  return items;
}

std::optional<std::string> FindPhoenixObstacle(TableReader& cluster, const std::string& table,
                                               const client::ReadOptions& options) {
  const std::vector<CatalogRow> rows = FindCatalogRows(cluster, table, options);
  for (const CatalogRow& row : rows) {
    // A link to an index has its name in place of a family.
    if (row.Text("LINK_TYPE") == "\x01") return "it has Phoenix's index " + Quote(row.family);
    if (row.Text("TABLE_TYPE") == "i" && row.family.empty()) return "it is an index of Phoenix's";
    if (row.Text("IS_ROW_TIMESTAMP") == "\x01") return "its key has Phoenix's ROW_TIMESTAMP";
    if (row.Text("TRANSACTIONAL") == "\x01" || !row.Text("TRANSACTION_PROVIDER").empty()) {
      return "it has Phoenix's transactions";
    }
  }
  if (!rows.empty() && HasViewIndexes(cluster, table)) {
    return "its views may have Phoenix's indexes";
  }
  return {};
}

}  // namespace harrow::admin
