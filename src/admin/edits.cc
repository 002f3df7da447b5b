#include "admin/edits.h"

#include <set>

#include "base/error.h"
#include "base/escape.h"
#include "base/names.h"

namespace harrow::admin {
namespace {

std::set<std::string> EachOnce(const std::vector<std::string>& given) {
  std::set<std::string> all;
  for (const std::string& item : given) {
    if (!all.insert(item).second) Fail(Code::kUsage, "{} is given twice", Quote(item));
  }
  return all;
}

}  // namespace

TableLayout LayoutOf(const std::vector<std::string>& families,
                     const std::vector<std::string>& splits, int versions,
                     std::optional<int64_t> ttl_seconds) {
  const int64_t ttl = ttl_seconds.value_or(1);
  if (families.empty() || versions < 1 || ttl < 1 || ttl > INT32_MAX) {
    Fail(Code::kInvalid, "a table needs a family, one version or more, and any TTL from 1 to {} s",
         INT32_MAX);
  }
  TableLayout layout;
  for (const std::string& name : EachOnce(families)) {
    CheckFamilyName(name);
    layout.families.push_back(
        {.name = name, .versions = versions, .ttl_ms = ttl_seconds ? ttl * 1000 : kEndOfTime});
  }
  for (const std::string& key : EachOnce(splits)) {
    CheckRowKey(key);
    layout.splits.push_back(key);
  }
  return layout;
}

Mutation MutationOf(std::string_view row, std::string_view column,
                    std::optional<std::string_view> value, int64_t timestamp) {
  const size_t colon = column.find(':');
  if (value && colon == std::string_view::npos) {
    Fail(Code::kUsage, "write the column as family:qualifier");
  }
  CheckRowKey(row);
  if (timestamp < 0) Fail(Code::kInvalid, "a timestamp cannot be below 0");
  Mutation mutation{column.substr(0, colon),
                    {.row = row, .value = value.value_or(""), .timestamp = timestamp}};
  if (!column.empty()) CheckFamilyName(mutation.family);
  if (colon == std::string_view::npos) {
    mutation.cell.type = CellType::kDeleteFamily;
    return mutation;
  }
  mutation.cell.qualifier = column.substr(colon + 1);
  if (!value) mutation.cell.type = CellType::kDeleteColumn;
  if (row.size() + column.size() + mutation.cell.value.size() > kMaxValueBytes) {
    Fail(Code::kInvalid, "row {} passes the limit of {} MiB for a cell", Quote(row),
         kMaxCellBytes >> 20);
  }
  return mutation;
}

}  // namespace harrow::admin
