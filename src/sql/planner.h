#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "column/result.h"
#include "expr/evaluator.h"
#include "host/table_reader.h"
#include "sql/indexed_values.h"
#include "sql/loose_names.h"
#include "sql/parser.h"
#include "sql/program.h"

namespace harrow::sql {

struct OrderKey {
  SortOrder order;
  std::string untyped_name = {};  // If it is text with no type, whose values decide its order.
};

struct Plan {
  // What the regions run.
  KeyRanges ranges;
  pb::Request request;
  std::vector<IndexedValues> indexed;  // What could narrow the ranges.

  // What the client does with their groups or rows, which are the inputs of `expressions`.
  std::vector<pb::Type> input_types;
  expr::Expressions expressions;
  std::optional<uint32_t> having;
  std::vector<ResultField> fields;  // The columns of the result. Their labels differ.
  std::vector<TextOrigin> origins;  // Of each.
  std::vector<uint32_t> columns;    // Those of the result, then one for each of `order`.
  std::vector<OrderKey> order;      // Ties stay in the order of the groups' or the rows' keys.
  bool distinct = false;            // Of rows that tie, only one is kept.
  uint64_t limit = UINT64_MAX;
  uint64_t offset = 0;
  bool in_any_order = false;  // With no ORDER BY, its reader does not need that of the keys.

  // A percentile of values with no type first takes them for numbers. If they are not, the query
  // runs again under `for_text`, in which percentiles_of_text is set.
  bool has_untyped_percentile = false;
  bool percentiles_of_text = false;
  std::shared_ptr<const Plan> for_text;

  LooseNames names;

  // What AS has named. Outside GROUP BY, HAVING and ORDER BY, such a name still means a column.
  std::set<std::string> aliases;

  // How many rows OFFSET and LIMIT need between them.
  uint64_t wanted() const { return limit == UINT64_MAX ? limit : offset + limit; }
};

// Throws kInvalid or kUnsupported.
Plan MakePlan(Statement select, const TableInfo& table);

class RowBinder;

// For a query that is bound: finds the ranges and the indexes that could serve, and its plugin.
void PlanReach(const RowBinder& rows, const TableInfo& table, Plan& plan);
void NoteLooseNames(const RowBinder& rows, Plan& plan);

struct TableColumn {
  ResultField field;  // Its label is a name for it.
  TextOrigin origin;
};

// What * stands for, with the types.
std::vector<TableColumn> StarColumns(const TableInfo& table, RowSource source);

// Whether some row could fail the query for having two answers.
bool MayBeAmbiguous(const pb::Query& query);

// Throws as a query of all that the table's declaration names would.
void CheckDeclaration(const TableInfo& table);

// Rows for something other than SQL to take.
struct RowChoice {
  KeyRanges ranges = {KeyRange{}};
  std::vector<Syntax> conditions = {};
  std::vector<std::string> columns = {};       // Passed on as stored.
  std::vector<std::string> families = {};      // None: all. Else those of the columns are added.
  std::optional<std::string> key_column = {};  // Its values are row keys.
};

// Fills only what the regions run, and the names.
Plan PlanRows(const RowChoice& choice, const TableInfo& table);

}  // namespace harrow::sql
