// Failures that read the same on every host.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "base/escape.h"
#include "host/table_reader.h"

namespace harrow {

[[noreturn]] inline void FailNoTable(std::string_view table, std::string_view place) {
  Fail(Code::kNotFound, "there is no table {} in {}; `harrow tables` lists them", Quote(table),
       Escape(place));
}

[[noreturn]] inline void FailUnfinished(std::string_view table) {
  Fail(Code::kUnfinished,
       "table {} is not whole: a load or a copy is filling it, or was stopped. If so, run that "
       "command again; it first puts back any old rows",
       Quote(table));
}

[[noreturn]] inline void FailTableExists(std::string_view table) {
  Fail(Code::kInvalid, "table {} already exists", Quote(table));
}

[[noreturn]] inline void FailReplaced(const pb::Plugin& plugin) {
  Fail(Code::kReplaced, "plugin {} has been replaced or removed", Quote(plugin.name()));
}

// Throws unless the table has the family, or its families are not known.
inline void CheckFamily(const TableInfo& table, std::string_view family) {
  if (table.families.empty() || std::ranges::binary_search(table.families, family)) return;
  Fail(Code::kInvalid, "table {} has no family {}; it has: {}", Quote(table.name), Quote(family),
       Escape(fmt::format("{}", fmt::join(table.families, ", "))));
}

}  // namespace harrow
