// A name that is mistyped would be a column of NULLs, which is easily taken for an answer.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "client/fan_out.h"
#include "sql/planner.h"

namespace harrow::client {

// What follows "no row has" in a message.
std::string ExplainUnknown(const pb::Column& column);

bool WasLoaded(const pb::Column& column, const TableInfo& table);

// The columns that `load` has saved, and those of a sample, which is taken only if need be.
class KnownColumns {
 public:
  KnownColumns(Table& table, const ReadOptions& options) : table_(table), options_(options) {}

  bool Has(const pb::Column& column);

  // ExplainUnknown(), with the nearest name that is known.
  std::string Explain(const pb::Column& column);

  // For a bare name that no row has been seen to have. Throws kInvalid unless the sample has it, or
  // the table has neither rows nor a schema. `aliases` are those of the statement.
  void Require(const pb::Column& column, const std::set<std::string>& aliases = {});

 private:
  using Names = std::set<std::pair<std::string, std::string>>;

  const Names& All();
  std::optional<std::string> NearestTo(const pb::Column& column);

  Table& table_;
  const ReadOptions& options_;
  std::optional<Names> all_;
  bool sampled_ = false;
};

// Throws kInvalid: a row has the name as it was typed, so it cannot stand for the other.
[[noreturn]] void FailFolded(const sql::LooseNames::Folded& name);

inline bool SameColumn(const pb::Column& a, const pb::Column& b) {
  return a.family() == b.family() && a.qualifier() == b.qualifier();
}

// The columns of a plan that its pages have met.
class SeenColumns {
 public:
  explicit SeenColumns(const sql::Plan& plan) : plan_(plan) {}

  // Safe from several threads. Throws UnexpectedColumns, or as FailFolded() does.
  void Add(const pb::Reply& page);

  // After the last page. Throws kInvalid on a bare name that is unknown, and notes any other column
  // that no row has had. A second call does nothing.
  void Check(Table& table, const ReadOptions& options, Stats& stats);

 private:
  const sql::Plan& plan_;
  const pb::Query& query_ = plan_.request.query();
  std::mutex mutex_;
  std::vector<bool> seen_ = std::vector<bool>(query_.columns_size());
  bool any_row_ = false;
  bool checked_ = false;
};

// Names a column of the query that neither the saved schema nor any row has. Throws kInvalid if
// it was given by a bare name.
std::optional<std::string> FindAbsentColumn(const sql::Plan& plan, Table& table,
                                            const ReadOptions& options);

}  // namespace harrow::client
