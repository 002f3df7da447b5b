#include "client/key_advice.h"

#include <absl/strings/str_split.h>

#include "client/sample.h"
#include "sql/loaded_key.h"
#include "sql/sql_text.h"

namespace harrow::client {
namespace {

// The saved fields of which each sampled key is made. None if there are no such fields.
std::vector<const pb::Schema::Field*> FindKeyFields(Table& table, const ReadOptions& options) {
  // For each part: in how many rows each column has had its value.
  std::vector<std::map<std::pair<std::string, std::string>, size_t>> matches;
  std::string row;
  size_t rows = 0;
  SampleCells(table, 1, ReadOptions::Until(options.deadline), [&](const SampledCell& cell) {
    rows += std::exchange(row, cell.row) != cell.row ? 1 : 0;
    const std::vector<std::string> parts = absl::StrSplit(row, '\0');
    matches.resize(std::max(matches.size(), parts.size()));
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i] == cell.value) {
        ++matches[i][{std::string(cell.family), std::string(cell.qualifier)}];
      }
    }
  });
  std::vector<const pb::Schema::Field*> fields;
  const auto& saved = table.info().schema.fields();
  for (auto& counts : matches) {
    const auto found = std::ranges::find_if(saved, [&](const pb::Schema::Field& it) {
      return counts[{it.family(), it.qualifier()}] == rows && std::ranges::count(fields, &it) == 0;
    });
    if (found == saved.end()) return {};
    fields.push_back(&*found);
  }
  return fields;
}

}  // namespace

std::optional<std::string> AdviseKey(Table& table, const sql::Plan& plan,
                                     const ReadOptions& options) {
  const TableInfo& info = table.info();
  const pb::Query& query = plan.request.query();
  if (info.schema.fields().empty() || !query.has_filter() || plan.ranges != KeyRanges{KeyRange{}} ||
      !sql::DeclarationWithKey(info).key.empty()) {
    return {};
  }
  std::vector<const pb::Schema::Field*> fields;
  try {
    fields = FindKeyFields(table, options);
  } catch (const Error& error) {
    if (error.code() != Code::kDenied) throw;
  }
  if (std::ranges::none_of(query.columns(), [&](const pb::Column& it) {
        return std::ranges::count(fields, sql::SavedField(info.schema, it)) > 0;
      })) {
    return {};
  }
  std::vector<std::string> parts;
  for (const sql::Declared& part : sql::KeyPartsOf(fields)) {
    parts.push_back(fmt::format("{} {}{}", sql::SqlName(part.name), part.type,
                                part.until.empty() ? "" : " UNTIL X'00'"));
  }
  const std::string key = fmt::format("ROWKEY ({})", fmt::join(parts, ", "));
  return fmt::format(
      "if every key is made as the first ones are, conditions on its parts can spare the scan: {}",
      info.declaration().empty()
          ? fmt::format("DECLARE TABLE {} ({})", sql::SqlName(info.name), key)
          : fmt::format("add {} to the declaration", key));
}

}  // namespace harrow::client
