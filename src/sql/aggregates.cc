#include "sql/aggregates.h"

#include "functions/of_plugins.h"
#include "sql/calls.h"
#include "sql/internal_calls.h"
#include "sql/made_functions.h"
#include "sql/operators.h"
#include "sql/planner.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

using A = pb::Aggregate;

// With how many arguments each takes.
const std::map<std::string_view, size_t>& AllAggregates() {
  static const std::map<std::string_view, size_t> kAll = {{"count", 1},
                                                          {"count_if", 1},
                                                          {"sum", 1},
                                                          {"avg", 1},
                                                          {"min", 1},
                                                          {"max", 1},
                                                          {"bool_and", 1},
                                                          {"bool_or", 1},
                                                          {"var_pop", 1},
                                                          {"var_samp", 1},
                                                          {"stddev_pop", 1},
                                                          {"stddev_samp", 1},
                                                          {"covar_pop", 2},
                                                          {"covar_samp", 2},
                                                          {"corr", 2},
                                                          {"median", 1},
                                                          {"arg_min", 2},
                                                          {"arg_max", 2},
                                                          {"approx_count_distinct", 1},
                                                          {"percentile_cont", 2},
                                                          {"percentile_disc", 2},
                                                          {"approx_percentile", 2}};
  return kAll;
}

}  // namespace

std::string_view UsualAggregateName(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kOtherNames = {
      {"stddev", "stddev_samp"},
      {"variance", "var_samp"},
      {"covar", "covar_samp"},
      {"quantile_cont", "percentile_cont"},
      {"quantile_disc", "percentile_disc"},
      {"approx_quantile", "approx_percentile"},
      {"approx_distinct", "approx_count_distinct"},
      {"ndv", "approx_count_distinct"},
      {"percentile", "percentile_cont"},
      {"percentile_approx", "approx_percentile"},
      {"appx_median", "median"},
      {"variance_pop", "var_pop"},
      {"variance_samp", "var_samp"},
      {"std", "stddev_pop"},
      {"mean", "avg"},
      {"quantile", "percentile_disc"},
      {"argmin", "arg_min"},
      {"argmax", "arg_max"},
      {"min_by", "arg_min"},
      {"max_by", "arg_max"}};
  const auto found = kOtherNames.find(name);
  return found == kOtherNames.end() ? name : found->second;
}

std::vector<std::string_view> AggregateNames() {
  std::vector<std::string_view> names;
  for (const auto& [name, arguments] : AllAggregates()) names.push_back(name);
  return names;
}

bool IsAggregate(const Syntax& syntax) {
  if (IsInternal(syntax, kCensusCall)) return true;
  return syntax.kind == Syntax::Kind::kFunction &&
         (AllAggregates().contains(UsualAggregateName(syntax.name)) ||
          functions::IsAggregateOfPlugin(syntax.name));
}

bool HasAggregate(const Syntax& syntax) {
  return IsAggregate(syntax) || std::ranges::any_of(syntax.arguments, HasAggregate);
}

// As in MySQL, a condition counts as 1 or 0.
Term Summand(Program& program, const Term& value) {
  return value.type == Type::kBoolean ? program.Call("_exact", {value}) : program.Number(value);
}

Term RankedValue(Program& program, const Term& key, const Term& value, bool numbers_first) {
  const auto sort_key = [&](const Term& it, bool by_value) {
    return program.Call("_sort_key",
                        {by_value ? program.Call("_numbers_first", {it}) : it.Plain()});
  };
  Term order = sort_key(key, numbers_first);
  if (value.IsUntyped()) {
    order = program.Call("_join", {order, sort_key(value, true)});  // For ties.
  }
  return program.Call("_attach", {order, value.Plain()});
}

Term AggregateBinder::Bind(const Syntax& call) {
  const std::string_view name = UsualAggregateName(call.name);
  const bool census = IsInternal(call, kCensusCall);
  const bool own = census || AllAggregates().contains(name);
  if (const size_t count = own && !census ? AllAggregates().at(name) : 1;
      own && call.arguments.size() != count) {
    Lack(Code::kInvalid, "{}() takes {}", call.name, count == 1 ? "one argument" : "two arguments");
  }
  Program& rows = rows_.program();
  distinct_ = call.distinct;
  filter_ = call.filter.empty() ? std::nullopt : std::optional(rows_.Bind(call.filter[0]));
  if (!own) return AddOfPlugin(call);
  const bool all = name == "count" && call.arguments[0].kind == Syntax::Kind::kStar;
  const Term value = all ? Term::Constant(true) : rows_.Bind(call.arguments[0]);
  if (census) return Add(A::CENSUS, value);
  if (name == "count") return Add(A::COUNT, value);
  if (name == "count_if") {
    return Add(A::COUNT, rows.Case({value, Term::Constant(true), Term::Constant(Null{})}));
  }
  if (name == "sum" || name == "avg") {
    if (name == "avg" && IsDated(value.type)) Lack(Code::kInvalid, "avg() takes numbers");
    const Term number = Summand(rows, value);
    Term sum = AddSum(number);
    return name == "sum" ? sum
                         : Calculate(results_, pb::Expression::DIVIDE, sum, Add(A::COUNT, number));
  }
  if (name.starts_with("var_") || name.starts_with("stddev_")) {
    const Term variance = Add(name.ends_with("pop") ? A::VAR_POP : A::VAR_SAMP, rows.Number(value));
    return name.starts_with("var_") ? variance : results_.Call("sqrt", {variance});
  }
  if (name == "corr" || name.starts_with("covar_")) {
    return AddCovariance(name, value, rows_.Bind(call.arguments[1]));
  }
  if (name == "median") return AddPercentile(name, value, Term::Constant(Decimal{5, 1}));
  if (name.find("percentile") != std::string_view::npos) {
    return AddPercentile(name, value, rows_.Bind(call.arguments[1]));
  }
  distinct_ = false;  // It makes no difference to the rest.
  if (name == "approx_count_distinct") return Add(A::APPROX_COUNT_DISTINCT, value);
  const Function extreme = Among(name, {"min", "arg_min", "bool_and"}) ? A::MIN : A::MAX;
  if (name.starts_with("arg_")) return AddArgExtreme(extreme, value, rows_.Bind(call.arguments[1]));
  return AddExtreme(extreme,
                    name.starts_with("bool_") ? rows.Convert(value, Type::kBoolean) : value);
}

Term AggregateBinder::AddOfPlugin(const Syntax& call) {
  Terms arguments;
  for (const Syntax& argument : call.arguments) {
    const bool bytes = arguments.empty() && TakesBytes(call.name);
    arguments.push_back(rows_.Bind(bytes ? Internal(kStoredCall, {argument}) : argument));
  }
  pb::Aggregate folded;
  folded.set_fold(functions::FoldOf(call.name));
  const Term item = rows_.program().Call(call.name, std::move(arguments));
  return results_.Call(functions::FinishOf(call.name), {Add(A::OF_PLUGIN, item, folded)});
}

// The expression of the value, but NULL in the rows that a FILTER leaves out.
uint32_t AggregateBinder::Filtered(const Term& value) {
  Program& rows = rows_.program();
  return rows.Id(filter_ ? rows.Case({*filter_, value, Term::Constant(Null{})}) : value);
}

Term AggregateBinder::Add(Function function, const Term& value, pb::Aggregate aggregate) {
  aggregate.set_function(function);
  aggregate.set_argument(Filtered(value));
  aggregate.set_distinct(distinct_);
  Type type = value.type;
  if (function == A::COUNT || function == A::APPROX_COUNT_DISTINCT) type = Type::kExact;
  if (function == A::VAR_POP || function == A::VAR_SAMP || aggregate.has_second()) {
    type = Type::kReal;
  }
  const auto [entry, added] =
      inputs_.try_emplace(aggregate.SerializeAsString(), plan_.input_types.size());
  if (added) {
    *plan_.request.mutable_query()->add_aggregates() = aggregate;
    plan_.input_types.push_back(EngineType(type));
  }
  Term result = results_.Input(entry->second, type);
  if (type == Type::kText) result.origin = value.origin;
  return result;
}

// Where `load` only guessed that cells are floating point, 0.10 and 0.20 must still make 0.3.
Term AggregateBinder::AddSum(const Term& value) {
  if (!value.guessed_from || distinct_) return Add(A::SUM, value);
  Program& rows = rows_.program();
  const Term exact = rows.Call("_short_decimal", {Term{.id = *value.guessed_from}});
  const Term exact_sum = Add(A::SUM, exact);
  const Term rest = Add(A::SUM, rows.Case({rows.IsNull(exact), value, Term::Constant(Null{})}));
  return Coalesce(results_,
                  {Calculate(results_, pb::Expression::ADD, exact_sum, rest), exact_sum, rest});
}

Term AggregateBinder::AddCovariance(std::string_view name, const Term& x, const Term& y) {
  if (distinct_) Lack(Code::kUnsupported, "{}(DISTINCT ...) is not supported", name);
  Program& rows = rows_.program();
  const Terms sides = rows.Alike({rows.Number(x), rows.Number(y)});
  pb::Aggregate with_second;
  with_second.set_second(Filtered(sides[1]));
  const Function covariance = name == "covar_pop" ? A::COVAR_POP : A::COVAR_SAMP;
  return Add(name == "corr" ? A::CORR : covariance, sides[0], with_second);
}

Term AggregateBinder::AddExtreme(Function function, const Term& value) {
  if (!value.IsUntyped()) return Add(function, value);
  Term extreme = results_.Call(function == A::MIN ? "_least" : "_greatest",
                               {Add(A::CENSUS, value), Term::Constant(value.origin.name)});
  extreme.origin = value.origin;
  return extreme;
}

Term AggregateBinder::OrdersByValue(const Term& value, const std::string& name, bool in_full) {
  return results_.Call("_by_value",
                       {Add(A::CENSUS, value), Term::Constant(name), Term::Constant(in_full)});
}

Term AggregateBinder::AddArgExtreme(Function function, const Term& value, const Term& key) {
  Program& rows = rows_.program();
  const auto extreme = [&](bool by_value) {
    return Add(function, RankedValue(rows, key, value, by_value));
  };
  Term packed = extreme(false);
  if (key.IsUntyped()) {
    const Term counted = rows.Case({rows.IsNull(value), Term::Constant(Null{}), key});
    packed = results_.Case({OrdersByValue(counted, key.origin.name, false), extreme(true), packed});
  }
  const Value example =
      WithType(EngineType(value.type), []<class T>(T blank) { return Own(blank); });
  Term result = results_.Call("_detach", {packed, Term::Constant(example)}).As(value.type);
  result.origin = value.origin;
  return result;
}

Term AggregateBinder::AddPercentile(std::string_view name, const Term& value,
                                    const Term& fraction) {
  if (distinct_) Lack(Code::kUnsupported, "{}(DISTINCT ...) is not supported", name);
  Program& rows = rows_.program();
  const Term exact = fraction.type == Type::kReal ? rows.Call("_exact", {fraction})
                                                  : rows.Convert(fraction, Type::kExact);
  const Decimal* share = exact.Holds<Decimal>();
  if (share == nullptr || *share < Decimal{0} || *share > Decimal{1}) {
    Fail(Code::kInvalid, "{}() takes a constant fraction from 0 to 1", name);
  }
  pb::Aggregate at_share;
  at_share.set_fraction(share->ToString());
  if (name == "approx_percentile") {
    return Add(A::PERCENTILE_DISC, rows.Call("_coarsen", {value}), at_share);
  }
  const bool dated = IsDated(value.type);
  const bool discrete = name == "percentile_disc" || (dated && name == "median");
  const Function function = discrete ? A::PERCENTILE_DISC : A::PERCENTILE_CONT;
  if (value.IsUntyped() && name != "percentile_cont") {
    plan_.has_untyped_percentile = true;
    if (plan_.percentiles_of_text) {
      const Term of_numbers = Add(function, rows.Call("_if_number", {value}), at_share);
      Term text =
          results_.Case({OrdersByValue(value, value.origin.name, true), results_.Text(of_numbers),
                         Add(A::PERCENTILE_DISC, value, at_share)});
      text.origin = value.origin;
      return text;
    }
  }
  return Add(function, dated && discrete ? value : rows.Number(value), at_share);
}

}  // namespace harrow::sql
