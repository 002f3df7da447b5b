#include "sql/pruning.h"

#include <algorithm>
#include <vector>

#include "base/value.h"
#include "protocol/wire.h"
#include "sql/possible_values.h"

namespace harrow::sql {
namespace {

// What is certain of an expression when every column is NULL.
struct OnEmptyRow {
  bool null = false;
  bool is_true = false;
  bool not_true = false;
};

std::vector<OnEmptyRow> EvaluateOnEmptyRow(const pb::Query& query, bool has_key) {
  std::vector<OnEmptyRow> facts;
  for (const pb::Expression& expression : query.expressions()) {
    const auto count = [&](bool OnEmptyRow::*fact) {
      return std::ranges::count_if(expression.arguments(),
                                   [&](uint32_t id) { return facts[id].*fact; });
    };
    const auto nulls = count(&OnEmptyRow::null);
    const auto all = expression.arguments_size();
    OnEmptyRow fact;
    if (expression.op() == pb::Expression::AND) {
      fact = {.null = nulls == all, .not_true = count(&OnEmptyRow::not_true) > 0};
    } else if (expression.op() == pb::Expression::OR) {
      fact = {.null = nulls == all, .not_true = count(&OnEmptyRow::not_true) == all};
    } else if (expression.op() == pb::Expression::IS_NULL) {
      fact.is_true = nulls > 0;
    } else if (expression.op() == pb::Expression::CASE) {
      fact.null = facts[expression.arguments(all - 1)].null;
      for (int i = 0; i + 1 < all; i += 2) {
        fact.null &=
            facts[expression.arguments(i)].not_true || facts[expression.arguments(i + 1)].null;
      }
      fact.not_true = fact.null;
    } else {
      fact.null =
          nulls > 0 ||
          (expression.op() == pb::Expression::INPUT && (expression.input() > 0 || !has_key)) ||
          (expression.op() == pb::Expression::CONSTANT && expression.values()[0] == kNullTag);
      fact.not_true =
          fact.null || (expression.op() == pb::Expression::NOT && count(&OnEmptyRow::is_true) > 0);
    }
    facts.push_back(fact);
  }
  return facts;
}

std::set<std::string> FamiliesOfCells(const pb::Query& query, const TableInfo& table) {
  const KeyRanges possible = PossibleInput(query, kCellFamily);
  std::set<std::string> families;
  for (const std::string& family : table.families) {
    if (!Intersect(possible, {KeyRange::Row(family)}).empty()) families.insert(family);
  }
  return families.size() == table.families.size() ? std::set<std::string>() : families;
}

}  // namespace

bool IsNullWithNoRow(const pb::Query& query, uint32_t expression) {
  return EvaluateOnEmptyRow(query, false)[expression].null;
}

std::set<std::string> NeededFamilies(const pb::Query& query, const TableInfo& table) {
  if (query.cell_rows()) return FamiliesOfCells(query, table);
  const std::vector<OnEmptyRow> facts = EvaluateOnEmptyRow(query, true);
  const bool filtered_out = query.has_filter() && facts[query.filter()].not_true;
  const bool not_counted = query.grouped() && query.outputs().empty() &&
                           std::ranges::all_of(query.aggregates(), [&](const auto& aggregate) {
                             return facts[aggregate.argument()].null;
                           });
  std::set<std::string> families;
  if (!filtered_out && !not_counted) return families;
  for (const pb::Column& column : query.columns()) families.insert(column.family());
  return families;
}

}  // namespace harrow::sql
