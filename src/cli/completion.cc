#include "cli/completion.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "base/escape.h"
#include "client/sample.h"
#include "sql/calls.h"
#include "sql/declaration.h"
#include "sql/sql_text.h"

namespace harrow::cli {
namespace {

constexpr std::array kKeywords = {
    "analyze",   "and",      "asc",      "between",  "case",    "cast",      "declare", "delete",
    "desc",      "distinct", "else",     "end",      "explain", "false",     "filter",  "from",
    "group",     "having",   "ilike",    "interval", "like",    "limit",     "not",     "null",
    "offset",    "order",    "select",   "show",     "table",   "then",      "true",    "when",
    "functions", "where",    "describe", "except",   "exists",  "intersect", "join",    "over",
    "partition", "qualify",  "tables",   "union",    "using",   "with",      "insert",  "into",
    "values",    "update",   "set",      "create"};

std::string AsTyped(const std::string& name) {
  static const RE2 kBare(R"([\pL_][\pL\d_]*(:[\pL\d_]+)?)");
  const bool keyword = std::ranges::count(kKeywords, absl::AsciiStrToLower(name)) > 0;
  return !keyword && RE2::FullMatch(name, kBare) ? name : sql::QuotedName(name);
}

}  // namespace

const std::set<std::string>& Completion::ColumnsOf(api::Lease& lease, const std::string& table) {
  constexpr size_t kPlaces = 4;
  const auto [entry, fresh] = columns_.try_emplace(table);
  std::set<std::string>& names = entry->second;
  if (!fresh) return names;
  const std::unique_ptr<Table> opened = lease.cluster().Open(table);
  const TableInfo& info = opened->info();
  const auto add = [&](std::string_view family, std::string_view qualifier) {
    names.insert(fmt::format("{}:{}", family, qualifier));
    if (info.families.size() == 1) names.emplace(qualifier);
  };
  for (const auto& field : info.schema.fields()) add(field.family(), field.qualifier());
  const sql::Declaration declared = sql::ParseDeclaration(info.declaration());
  for (const sql::Declared& part : declared.key) names.insert(part.name);
  for (const sql::Declared& column : declared.columns) names.insert(column.name);
  if (names.empty()) {
    client::SampleCells(*opened, kPlaces, client::ReadOptions::Until(lease.options.deadline),
                        [&](const client::SampledCell& cell) { add(cell.family, cell.qualifier); });
  }
  return names;
}

std::set<std::string> Completion::Names(std::string_view statement) {
  constexpr size_t kFewTables = 10;
  constexpr std::chrono::seconds kPatience{2};
  std::set<std::string> names = {"rowkey"};
  try {
    api::Lease lease = context_.Lease();
    lease.StartClock(kPatience);
    std::vector<std::string> tables = lease.cluster().ListTables();
    names.insert(tables.begin(), tables.end());
    std::vector<std::string> named = tables;
    std::erase_if(named, [&](const std::string& table) {
      return !RE2::PartialMatch(statement,
                                R"((?i:from)\s+"?)" + RE2::QuoteMeta(table) + R"(($|[\s";]))");
    });
    tables.resize(std::min(tables.size(), kFewTables));
    for (const std::string& table : named.empty() ? tables : named) {
      names.insert(ColumnsOf(lease, table).begin(), ColumnsOf(lease, table).end());
    }
  } catch (const Error&) {
    return names;  // The statement itself will report it.
  }
  return names;
}

std::vector<std::string> Completion::Complete(std::string_view statement, std::string_view word) {
  std::set<std::string> found;
  const std::string lower = absl::AsciiStrToLower(std::string(word));
  for (const std::string_view keyword : kKeywords) {
    if (!keyword.starts_with(lower)) continue;
    found.insert(word == lower ? std::string(keyword)
                               : absl::AsciiStrToUpper(std::string(keyword)));
  }
  for (const std::string& function : sql::FunctionNames()) {
    if (function.starts_with(word)) found.insert(function + "(");
  }
  if (word.starts_with('"')) word.remove_prefix(1);
  for (const std::string& name : Names(statement)) {
    if (name.starts_with(word) && Escape(name) == name) found.insert(AsTyped(name));
  }
  return {found.begin(), found.end()};
}

}  // namespace harrow::cli
