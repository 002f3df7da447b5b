// All that passes between Harrow and the module that holds DuckDB (src/duckdb). The module has none
// of Harrow's engine: it asks the Host what an expression means, and has it read the tables.
// docs/architecture.md follows a statement through both.
//
// A name that crosses is escaped (base/escape.h), unless it is inside a Syntax that the host has
// made.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "full/lane.h"
#include "harrow/arrow.h"
#include "sql/syntax.h"

namespace harrow::full {

using sql::Syntax;

// A statement, respelled so that DuckDB's parser takes it.
struct Respelled {
  // What has become of one token.
  struct Piece {
    size_t at = 0;  // In the text.
    std::string spelling;
    sql::SourceSpan span;  // In the user's statement.
    std::optional<Syntax> literal =
        {};  // Its value. If the text cannot say that, it has $position.
  };

  std::string source;  // As the user typed it.
  std::string text;
  std::vector<Piece> pieces;
};

// One mention of a table in a statement.
struct Mention {
  std::string table;
  bool dotted = false;  // As in sql::Statement.
  sql::RowSource rows = sql::RowSource::kRows;
};

// What the columns of a mentioned table can be called.
struct TableNames {
  std::string table;
  std::vector<std::string> families;  // Empty if the user may not list them.
  bool sampled = false;               // It has no schema, so * comes from a sample.
  std::set<std::string> known;        // Bare names that are saved or declared, and rowkey.
  std::set<std::string> saved;        // As family:qualifier.
};

// The type of an expression. If a value does not fit it, the host learns a better one under `key`,
// and the statement runs again.
struct Typing {
  Shape shape;
  std::string key;
};

// A column that a scan can give.
struct Output {
  std::string name;
  Syntax value;
  Typing typing;
};

// The keys that one side of a join has. Safe from several threads.
class KeySet {
 public:
  virtual ~KeySet() = default;
  virtual void Add(const Lane& keys, size_t rows) = 0;
};

// Harrow's part of the work on one mention of a table: a SELECT that its own planner covers.
struct Scan {
  // A row is wanted only if its value is among the keys, which are all there when the scan starts.
  struct KeyFilter {
    Syntax value;
    std::shared_ptr<KeySet> keys;
    std::string source;  // Where they come from, in words.
  };

  size_t mention = 0;
  std::vector<Output> outputs = {};
  std::vector<Syntax> where = {};  // All must hold. Each protects those after it.
  bool grouped = false;
  std::vector<Syntax> group_by = {};
  std::vector<Syntax> having = {};
  std::vector<std::pair<Syntax, SortOrder>> order_by = {};
  uint64_t limit = UINT64_MAX;
  uint64_t offset = 0;
  bool from_star = false;  // As in sql::Statement.
  std::vector<KeyFilter> key_filters = {};

  bool limited() const { return limit != UINT64_MAX || offset > 0; }
};

// Gives rows, a lane for each column. Their text is valid until the next call.
class LaneReader {
 public:
  virtual ~LaneReader() = default;
  virtual size_t Read(std::span<Lane> out) = 0;  // Returns how many; 0 at the end.
};

// One argument of walk(), in a FROM.
struct WalkArgument {
  std::string name;            // Empty if it is given by its position.
  std::vector<Syntax> values;  // Literals: one, unless it is a list.
};

// A walk's results, as a table.
class WalkTable {
 public:
  virtual ~WalkTable() = default;
  virtual const std::vector<Output>& columns() const = 0;
  virtual std::unique_ptr<LaneReader> Read() = 0;  // It walks when it is first read.
  virtual void Explain() const = 0;
};

// Works out one expression, on one thread. The result's text is valid until the next call.
class Calculator {
 public:
  virtual ~Calculator() = default;
  virtual void Run(std::span<const Lane> arguments, size_t rows, Lane& out) = 0;
};

// An aggregate that DuckDB has with another meaning, or not at all. Safe from several threads.
class Fold {
 public:
  // What one group has seen. Null if that is nothing.
  struct State {
    virtual ~State() = default;
  };
  using Slot = std::unique_ptr<State>;

  virtual ~Fold() = default;
  virtual const Typing& typing() const = 0;
  // `groups` has one for each row.
  virtual void Add(std::span<const Lane> arguments, std::span<Slot* const> groups) = 0;
  virtual void Merge(const Slot& from, Slot& into) = 0;
  // Takes up to kLaneRows. `text` is given what the lane's text points at.
  virtual void Finish(std::span<Slot* const> groups, Lane& out, std::string& text) = 0;
};

// How far a run may work out values before it is known that they are used. A bad cell must fail
// only the statement that uses it, so a run that meets one starts again with more care.
enum class Care {
  kNone,      // The servers work out all that they can.
  kRawCells,  // They filter, but send cells as stored. Those are decoded where they are used.
  kLateTests  // And conditions that can fail wait until after the joins.
};

// Harrow, for the length of one statement. All may throw Error.
class Host {
 public:
  virtual ~Host() = default;

  // Expressions. A kArgument in one has the shape at its position.
  // Its own name for a function of a plugin of the statement's tables. Nothing for any other.
  virtual std::optional<std::string> PluginFunction(const std::string& name) const = 0;
  virtual bool HasFunction(const std::string& name) const = 0;  // Or refuses it on purpose.
  virtual std::optional<std::string> AggregateNamed(const std::string& name) const = 0;
  virtual bool TakesBytes(const std::string& function) const = 0;
  virtual std::optional<Syntax> Clock(
      const std::string& function) const = 0;  // now() and its like.
  virtual Syntax Number(const std::string& text) const = 0;
  virtual std::string Escaped(const std::string& name) const = 0;
  virtual std::string TextOf(const Syntax& syntax) const = 0;
  virtual Typing TypeOf(const Syntax& syntax, std::span<const Shape> arguments) = 0;
  virtual std::unique_ptr<Calculator> Calculate(const Syntax& syntax,
                                                std::span<const Shape> arguments,
                                                const std::string& key) = 0;
  // With `of_censuses`, it is a min or a max whose rows each stand for many.
  virtual std::shared_ptr<Fold> MakeFold(const Syntax& call, std::span<const Shape> arguments,
                                         bool of_censuses) = 0;
  // Gives bytes that sort text with no type. All with one `id` share an order.
  virtual std::unique_ptr<Calculator> MakeSortKeys(const std::string& id,
                                                   const std::string& name) = 0;

  // Tables. Open() comes first, and numbers the mentions.
  virtual bool HasTable(const std::string& name) = 0;
  virtual void Open(std::span<const Mention> mentions) = 0;
  virtual const TableNames& NamesOf(size_t mention) const = 0;
  virtual std::vector<Output> Star(size_t mention) = 0;
  virtual Output Column(size_t mention, const Syntax& value, const std::string& name) = 0;
  // For the message, if a name that WHERE has taken for a column is none.
  virtual void NoteAlias(const std::string& name) = 0;
  // These take an expression of one row.
  virtual bool IsAsStored(size_t mention, const Syntax& value) = 0;
  virtual bool CanMeetBadCell(size_t mention, const Syntax& value) = 0;
  virtual bool IsNullForNoRow(size_t mention, const Syntax& value) = 0;
  virtual std::vector<Output> RawInputs(size_t mention, const Syntax& value) = 0;
  virtual std::unique_ptr<Calculator> CalculateRaw(size_t mention, const Syntax& value,
                                                   const std::string& key) = 0;

  // Scans.
  virtual bool CanRun(const Scan& scan) = 0;
  virtual uint64_t EstimateTable(size_t mention) = 0;  // In rows.
  virtual uint64_t EstimateRows(const Scan& scan) = 0;
  virtual std::shared_ptr<KeySet> MakeKeySet(size_t mention, bool nulls_match) = 0;
  virtual void ExpectReads(size_t count) = 0;
  virtual std::unique_ptr<LaneReader> Read(const Scan& scan) = 0;

  virtual std::unique_ptr<WalkTable> PlanWalk(std::span<const WalkArgument> arguments) = 0;

  // The rows of a view of information_schema, after one of labels. Nothing if it has no such view.
  virtual std::vector<Row> Catalog(const std::string& view) = 0;

  // EXPLAIN.
  virtual void ExplainScan(const Scan& scan) = 0;
  virtual void ExplainStep(const std::string& step, const std::string& detail) = 0;

  virtual Care care() const = 0;
  virtual bool use_files() const = 0;
  virtual size_t memory_bytes() const = 0;  // DuckDB's share.
  virtual void CheckTime() const = 0;
  virtual void ShowProgress() = 0;
  virtual void CountSpill(uint64_t bytes) = 0;
  // After a run that gave a result: throws unless it stands.
  virtual void Confirm() = 0;
  // Whether CSV needs ' before that text.
  virtual bool NeedsFormulaEscape(std::string_view text) const = 0;
};

// All the rows of a statement. They may have spilled.
class LaneTable : public LaneReader {
 public:
  virtual const std::vector<std::string>& labels() const = 0;
  virtual const std::vector<Shape>& shapes() const = 0;
  virtual void Rewind() = 0;
};

// What a run gives: rows; or, if nothing was left for DuckDB to do, the scan that would give them.
// A plain EXPLAIN gives neither. A statement that is only described gives a table with no rows.
struct Outcome {
  std::unique_ptr<LaneTable> rows = {};
  std::optional<Scan> scan = {};
};

// A result in Arrow's layout. At the end, `next` fills nothing.
struct ArrowRows {
  std::function<void(ArrowSchema*)> schema;
  std::function<void(ArrowArray*)> next;
};

// A query in DuckDB's own SQL, which sees nothing but what its setup has made.
struct Scratch {
  std::string setup;  // Statements that make temporary tables and macros.
  std::string query;
  size_t memory_bytes = 0;
  std::function<void()> check_time;
};

// The names of its tables and macros begin with this.
inline constexpr std::string_view kScratchPrefix = "catalog_";

// One DuckDB, in memory. It runs one statement at a time, and must outlive what it gives.
class Engine {
 public:
  virtual ~Engine() = default;

  // `verb` is kSelect, kExplain, kAnalyze or kDescribe.
  virtual Outcome Run(const Respelled& statement, sql::Verb verb, Host& host) = 0;
  virtual std::unique_ptr<LaneTable> RunScratch(const Scratch& scratch) = 0;

  virtual void WriteParquet(const ArrowRows& rows, const std::string& path,
                            size_t memory_bytes) = 0;
  // These are read as they are asked for, and cannot be rewound.
  virtual std::unique_ptr<LaneTable> ReadParquet(const std::string& path, size_t memory_bytes) = 0;
  virtual std::unique_ptr<LaneTable> ReadArrow(ArrowRows rows, size_t memory_bytes) = 0;
};

// What the module exports under that name. The caller owns the engine.
using OpenEngine = Engine* (*)();
inline constexpr const char* kOpenEngine = "HarrowOpenDuckDb";

}  // namespace harrow::full
