#include "admin/survey.h"

#include <absl/strings/str_split.h>

#include "admin/likely_type.h"
#include "base/escape.h"
#include "functions/advice.h"
#include "load/column_type.h"
#include "load/staged_file.h"
#include "sql/sql_text.h"

namespace harrow::admin {
namespace {

constexpr size_t kMaxSampledColumns = 200;
constexpr size_t kMaxGuessedParts = 8;

std::string Example(const std::vector<std::string>& values) {
  constexpr size_t kShownBytes = 40;
  const std::string& first = values[0];
  return "such as " + first.substr(0, kShownBytes) + (first.size() > kShownBytes ? "..." : "");
}

// A separator that every key has equally often. Phoenix's \x00 may be left off the end.
std::string LikelySeparator(const std::vector<std::string>& keys, bool phoenix) {
  for (const char mark : phoenix ? std::string_view("\0", 1) : std::string_view("|#\0:/~_,", 8)) {
    std::set<size_t> counts;
    const auto fits = [&](std::string key) {
      const bool salted = mark == '\0' && key.starts_with(mark);
      counts.insert(std::erase(key, mark));
      return !salted && functions::LooksLikeText(key);
    };
    if (std::ranges::all_of(keys, fits) && *counts.rbegin() > 0 &&
        *counts.rbegin() < kMaxGuessedParts && (counts.size() == 1 || mark == '\0')) {
      return {mark};
    }
  }
  return "";
}

std::string WithRemark(const std::string& detail, const std::string& remark) {
  return remark.empty() ? detail : detail + "; " + remark;
}

}  // namespace

Survey::Survey(const TableInfo& table) : families_(table.families.begin(), table.families.end()) {
  for (const auto& field : table.schema.fields()) {
    Find(field.family(), field.qualifier()).saved = field;
  }
}

Survey::Column& Survey::Find(std::string_view family, std::string_view qualifier) {
  const auto [entry, added] =
      positions_.try_emplace(fmt::format("{}:{}", family, qualifier), columns_.size());
  if (added) columns_.push_back({std::string(family), std::string(qualifier)});
  return columns_[entry->second];
}

void Survey::Add(const client::SampledCell& cell) {
  if (keys_.empty() || keys_.back() != cell.row) keys_.emplace_back(cell.row);
  families_.emplace(cell.family);
  if (cell.qualifier == load::kEmptyRowQualifier && cell.value.empty()) return;
  phoenix_ |= functions::IsPhoenixMarker(cell.qualifier, cell.value);
  if (columns_.size() >= kMaxSampledColumns &&
      !positions_.contains(fmt::format("{}:{}", cell.family, cell.qualifier))) {
    overflowed_ = true;
    return;
  }
  Find(cell.family, cell.qualifier).values.emplace_back(cell.value);
}

std::vector<Survey::Item> Survey::KeyParts() const {
  if (keys_.empty()) return {};
  const std::string separator = LikelySeparator(keys_, phoenix_);
  std::vector<std::vector<std::string>> parts;
  for (const std::string& key : keys_) {
    std::vector<std::string> cut = {key};
    if (!separator.empty()) cut = absl::StrSplit(key, separator);
    parts.resize(std::max(parts.size(), cut.size()));
    for (size_t i = 0; i < cut.size(); ++i) parts[i].push_back(std::move(cut[i]));
  }
  std::vector<Item> items;
  for (const std::vector<std::string>& values : parts) {
    const bool last = &values == &parts.back();
    const std::string name = fmt::format("key{}", items.size() + 1);
    const auto [type, remark] = FindLikelyType(values, "", {phoenix_, true});
    const bool salt = items.empty() && !last && std::ranges::all_of(values, [&](const auto& it) {
                        return it.size() <= 2 && it.size() == values[0].size();
                      });
    items.push_back(
        {true, name, type, WithRemark(Example(values) + (salt ? "; perhaps a SALT" : ""), remark),
         fmt::format("{} {}{}", name, type, last ? "" : " UNTIL " + sql::SqlString(separator)),
         remark});
  }
  if (items.size() == 1 && (items[0].type == "text" || items[0].type == "untyped")) {
    return {{true, "rowkey", "text", items[0].detail, "", items[0].remark}};
  }
  return items;
}

Survey::Item Survey::ColumnItem(const Column& column, std::set<std::string>& names) const {
  const auto& [family, qualifier, saved, values] = column;
  auto [type, remark] = FindLikelyType(values, qualifier, {phoenix_, false});
  std::string listed = type;
  if (saved.kind() != pb::Schema::UNKNOWN) {
    // `load` saw every row. But to declare its guess of text or float would switch off the checks
    // that stand in for a type, so the sample must bear that out.
    listed = load::NameOfType(saved);
    if (saved.given() || (saved.kind() != pb::Schema::TEXT && saved.kind() != pb::Schema::FLOAT)) {
      type = listed;
      remark.clear();
    } else if (type.starts_with("integer") ||
               (type == "decimal" && saved.kind() == pb::Schema::TEXT)) {
      type = saved.kind() == pb::Schema::TEXT ? "untyped" : "decimal";
    }
  }
  std::string detail = fmt::format("in {} of {} sampled rows", values.size(), keys_.size());
  if (!values.empty()) detail += ", " + Example(values);
  if (!values.empty() && values[0].starts_with("{\"")) detail += "; JSON, for FIELD or json_text()";
  if (!values.empty() && functions::IsPhoenixMarker(qualifier, values[0])) {
    return {false, family + ":" + qualifier, "text", detail + "; Phoenix's marker",
            "PHOENIX MARKER " + sql::SqlString(family + ":" + qualifier)};
  }
  const bool printable = !qualifier.empty() && Escape(qualifier) == qualifier;
  const std::string stem = printable ? qualifier : "column";
  std::string name = stem;
  for (int n = 2; !names.insert(name).second; ++n) name = fmt::format("{}_{}", stem, n);
  const std::string whole = family + ":" + qualifier;
  const std::string source =
      sql::IsPlainWord(family) && sql::IsPlainWord(qualifier) ? whole : sql::SqlString(whole);
  return {false,
          whole,
          listed,
          WithRemark(detail, remark),
          fmt::format("{} {} FROM {}", sql::SqlName(name), type, source),
          remark};
}

std::vector<Survey::Item> Survey::Items() const {
  std::vector<Item> items = KeyParts();
  std::set<std::string> names = {"rowkey"};
  for (const Item& part : items) names.insert(part.name);
  for (const Column& column : columns_) items.push_back(ColumnItem(column, names));
  return items;
}

std::string DeclarationOf(const std::string& table, const std::vector<Survey::Item>& items) {
  std::vector<std::string> parts;
  std::vector<std::string> lines;
  std::string remarks;
  for (const Survey::Item& item : items) {
    if (!item.declared.empty()) (item.in_key ? parts : lines).push_back(item.declared);
    const std::string name = Escape(item.name) == item.name ? item.name : sql::SqlString(item.name);
    if (!item.remark.empty()) remarks += fmt::format("-- {}: {}\n", name, item.remark);
  }
  if (!parts.empty()) {
    lines.insert(lines.begin(), fmt::format("ROWKEY ({})", fmt::join(parts, ", ")));
  }
  return remarks + sql::SqlDeclaration(table, lines);
}

}  // namespace harrow::admin
