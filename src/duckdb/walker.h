// Visiting all of a parsed statement, with what is in scope at each place.
#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

class Walker {
 public:
  virtual ~Walker() = default;

  void WalkStatement(db::SQLStatement& statement);

 protected:
  // A table, a file or a table function in FROM, but never the name of a WITH. It may be replaced.
  virtual void VisitSource(db::unique_ptr<db::TableRef>& /*source*/) {}

  // A whole expression of some clause. Its subqueries have been walked.
  virtual void VisitExpression(Parsed& /*expression*/) {}

  // The same, for an argument of a table function, whose operators are DuckDB's own notation.
  virtual void VisitSetting(Parsed& /*expression*/) {}

  // These bracket a SELECT. The second comes after its FROM, and before its other clauses.
  virtual void EnterSelect() {}
  virtual void VisitSelect(db::SelectNode& /*select*/) {}
  virtual void LeaveSelect() {}

  virtual void VisitJoin(db::JoinRef& /*join*/) {}
  virtual void VisitPivot(db::PivotRef& /*pivot*/) {}

 private:
  void WalkQuery(db::QueryNode& query);
  void WalkSelect(db::SelectNode& select);
  void WalkSource(db::unique_ptr<db::TableRef>& source);
  void WalkPivot(db::PivotRef& pivot);
  void WalkSubqueries(db::ParsedExpression& expression);
  void WalkExpression(Parsed& expression);
  void WalkModifiers(db::QueryNode& query);

  std::vector<db::Identifier> with_names_;
  db::ParsedExpression* pivot_cast_ = nullptr;
};

}  // namespace harrow::duck
