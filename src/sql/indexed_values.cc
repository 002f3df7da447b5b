#include "sql/indexed_values.h"

#include <algorithm>

#include "host/index_table.h"
#include "sql/possible_values.h"
#include "sql/stored_ranges.h"

namespace harrow::sql {
namespace {

bool HoldsNumbers(const pb::Index& index, const TableInfo& table, const Declaration& declaration) {
  const auto saved = [&](const pb::Schema::Field& field) {
    return field.family() == index.family() && field.qualifier() == index.qualifier() &&
           (field.kind() == pb::Schema::INTEGER || field.kind() == pb::Schema::DECIMAL);
  };
  const auto declared = [&](const Declared& it) {
    return (it.column == ColumnOf(index) || it.column == index.qualifier()) && !it.path &&
           (it.type == "integer" || it.type == "decimal");
  };
  return std::ranges::any_of(table.schema.fields(), saved) ||
         std::ranges::any_of(declaration.columns, declared);
}

// How the argument of a decoder is stored. The type is empty for any other function.
Declared StoredForm(const std::string& function) {
  if (function == "_exact" || function == "_integer") return {.type = kSpelledNumber};
  if (function == "_time") return {.type = kSpelledTime};
  if (function == "_date") return {.type = "date"};
  if (function.starts_with("to_")) return {.type = function.substr(3), .binary = true};
  return {};
}

IndexedValues AnalyseColumn(const pb::Query& query, const pb::Index& index, bool numbers) {
  const auto column = std::ranges::find_if(query.columns(), [&](const pb::Column& it) {
    return it.family() == index.family() && it.qualifier() == index.qualifier() && !it.time();
  });
  IndexedValues found{index, {}, "the condition does not narrow its values"};
  if (column == query.columns().end() || query.cell_rows()) return found;
  const auto input = static_cast<uint32_t>(column - query.columns().begin() + 1);
  const KeyRanges any = {KeyRange{}};
  KeyRanges values = PossibleInput(query, input);
  for (int id = 0; id < query.expressions_size(); ++id) {
    const pb::Expression& call = query.expressions(id);
    if (call.op() != pb::Expression::CALL) continue;
    const pb::Expression& argument = query.expressions(static_cast<int>(call.arguments(0)));
    if (argument.op() != pb::Expression::INPUT || argument.input() != input) continue;
    if (call.function() == "_compare_quoted") {
      found.scan_reason =
          "it has no type, so a quoted number or date may have two orders; declare it";
    }
    if (call.arguments_size() != 1) continue;
    const Declared form = StoredForm(call.function());
    if (form.type == kSpelledNumber && !numbers) {
      found.scan_reason = "text is compared as a number, and 7 may be stored as 07";
    } else {
      values = Intersect(values, PossiblePart(query, id, form));
    }
  }
  if (values != any) found.values = std::move(values);
  return found;
}

}  // namespace

std::vector<IndexedValues> FindIndexedValues(const pb::Query& query, const TableInfo& table,
                                             const Declaration& declaration) {
  std::vector<IndexedValues> all;
  for (const pb::Index& index : table.indexes) {
    const auto serves_instead = [&](const pb::Index& other) {
      return other.state() == pb::Index::READY && ColumnOf(other) == ColumnOf(index);
    };
    if (index.state() == pb::Index::READY) {
      all.push_back(AnalyseColumn(query, index, HoldsNumbers(index, table, declaration)));
    } else if (std::ranges::none_of(table.indexes, serves_instead)) {
      all.push_back({index, {}, "it is not complete"});
    }
  }
  return all;
}

}  // namespace harrow::sql
