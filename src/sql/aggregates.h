#pragma once

#include <map>

#include "sql/binder.h"

namespace harrow::sql {

struct Plan;

std::vector<std::string_view> AggregateNames();
std::string_view UsualAggregateName(std::string_view name);
bool IsAggregate(const Syntax& syntax);
bool HasAggregate(const Syntax& syntax);

// The number that sum() and avg() take a value for.
Term Summand(Program& program, const Term& value);

// Bytes that hold the value, and that sort by the key and then by the value.
Term RankedValue(Program& program, const Term& key, const Term& value, bool numbers_first);

// Makes SQL's aggregates from the few that the engine has.
class AggregateBinder {
 public:
  // The arguments are bound by `rows`, and the results are inputs of `results`.
  AggregateBinder(Binder& rows, Program& results, Plan& plan)
      : rows_(rows), results_(results), plan_(plan) {}

  Term Bind(const Syntax& call);

 private:
  using Function = pb::Aggregate::Function;

  uint32_t Filtered(const Term& value);
  // `aggregate` has any fraction or second argument.
  Term Add(Function function, const Term& value, pb::Aggregate aggregate = {});
  Term AddCovariance(std::string_view name, const Term& x, const Term& y);
  Term AddOfPlugin(const Syntax& call);
  Term AddSum(const Term& value);
  Term AddExtreme(Function function, const Term& value);
  // Whether a group's values, which have no type, are ordered as numbers.
  Term OrdersByValue(const Term& value, const std::string& name, bool in_full);
  Term AddArgExtreme(Function function, const Term& value, const Term& key);
  Term AddPercentile(std::string_view name, const Term& value, const Term& fraction);

  Binder& rows_;
  Program& results_;
  Plan& plan_;
  std::map<std::string, uint32_t> inputs_;  // By serialised aggregate.

  // Of the call that is being bound.
  bool distinct_ = false;
  std::optional<Term> filter_;
};

}  // namespace harrow::sql
