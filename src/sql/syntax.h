// Statements and expressions as trees.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/sort_key.h"
#include "base/value.h"
#include "sql/source_span.h"

namespace harrow::sql {

// An expression as it was written, before names and types are looked up.
struct Syntax {
  enum class Kind {
    kLiteral,
    kColumn,
    kStar,
    kOperator,
    kFunction,
    kCast,
    // No user writes these two. They join Harrow's part of a larger statement to DuckDB's.
    kArgument,  // A value that DuckDB supplies. Its literal is its position among them.
    kInternal,  // One of the calls of internal_calls.h.
  };
  // X'..' and 0xFF are in hex. A string in plain quotes that holds \xNN has two readings. A
  // parameter after a backslash, which only `serve` writes, is a local time: as in PostgreSQL, its
  // offset counts only where it becomes a TIMESTAMPTZ.
  enum class Spelling { kPlain, kHex, kTwoReadings, kLocalTime };

  Kind kind = Kind::kLiteral;
  // The column, function or type; or an operator's symbol, or one of: and, or, not, is null, in,
  // between, like, ilike, same (IS NOT DISTINCT FROM), case, case of.
  std::string name = {};
  std::vector<Syntax> arguments = {};
  Value literal = {};
  bool distinct = false;
  std::vector<Syntax> filter = {};  // Of an aggregate: none, or one.
  std::optional<SourceSpan> span = {};
  Spelling spelling = Spelling::kPlain;  // Of a literal.
};

struct SelectItem {
  Syntax value;
  std::string label;  // The alias, or else the text of the expression.
  bool has_alias = false;
};

enum class Verb {
  kSelect,
  kExplain,
  kAnalyze,
  kDelete,
  kUpdate,
  kDeclare,
  kShowFunctions,
  kShowTables,
  kDescribe
};

// What stands for a row: FROM t, FROM cells(t) or FROM versions(t).
enum class RowSource { kRows, kCells, kVersions };

// A DELETE has only its table and its condition, and a DECLARE its table and its text. An UPDATE
// has items too, whose labels are the columns that it sets.
struct Statement {
  Verb verb = Verb::kSelect;
  std::string table;
  std::string declaration;
  RowSource source = RowSource::kRows;
  bool distinct = false;
  std::vector<SelectItem> items;
  std::optional<Syntax> where;
  std::vector<Syntax> group_by;
  std::optional<Syntax> having;
  std::vector<std::pair<Syntax, SortOrder>> order_by;
  uint64_t limit = UINT64_MAX;
  uint64_t offset = 0;
  // The table was written a.b. That is a:b, unless Phoenix has made a table called "a.b".
  bool dotted = false;
  // Its items stand for a *, so each row must have no column but those of the table's sample.
  bool from_star = false;
};

}  // namespace harrow::sql
