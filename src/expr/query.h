// Building queries of columns as they are stored.
#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/escape.h"
#include "harrow.pb.h"

namespace harrow::expr {

inline pb::Column ColumnNamed(const std::string& family, const std::string& qualifier) {
  pb::Column column;
  column.set_family(family);
  column.set_qualifier(qualifier);
  return column;
}

inline pb::Column ParseColumn(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) {
    Fail(Code::kInvalid, "the column {} is not family:qualifier", Quote(name));
  }
  return ColumnNamed(std::string(name.substr(0, colon)), std::string(name.substr(colon + 1)));
}

inline int FindOrAdd(const pb::Column& column,
                     google::protobuf::RepeatedPtrField<pb::Column>& columns) {
  const auto same = [&](const pb::Column& other) {
    return other.family() == column.family() && other.qualifier() == column.qualifier() &&
           other.time() == column.time();
  };
  const auto position = std::ranges::find_if(columns, same) - columns.begin();
  if (position == columns.size()) *columns.Add() = column;
  return static_cast<int>(position);
}

// The column's number as an input of the query, which gains it if need be.
inline uint32_t InputOf(const pb::Column& column, pb::Query& query) {
  return FindOrAdd(column, *query.mutable_columns()) + 1;
}

// What the user calls an input of the query.
inline std::string InputName(const pb::Query& query, uint32_t input) {
  static constexpr std::array kOfCells = {"rowkey", "family", "qualifier", "timestamp", "value"};
  if (input == 0 || query.cell_rows()) return kOfCells.at(input);
  const pb::Column& column = query.columns(static_cast<int>(input - 1));
  const std::string name = column.family() + ":" + column.qualifier();
  return column.time() ? "timestamp(" + name + ")" : name;
}

inline void AddOutput(uint32_t input, pb::Query& query) {
  query.add_outputs(query.expressions_size());
  pb::Expression& expression = *query.add_expressions();
  expression.set_op(pb::Expression::INPUT);
  expression.set_input(input);
}

// Has the request read these families and those of its query's columns.
inline void ReadFamilies(std::set<std::string> families, pb::Request& request) {
  for (const pb::Column& column : request.query().columns()) families.insert(column.family());
  for (const std::string& family : families) request.add_families(family);
}

}  // namespace harrow::expr
