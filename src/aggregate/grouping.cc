#include "aggregate/grouping.h"

#include <algorithm>

#include "aggregate/plugin_folding.h"

namespace harrow::aggregate {
namespace {

using A = pb::Aggregate;

pb::Type TypeOf(const pb::Query& query, uint32_t expression) {
  if (expression >= static_cast<uint32_t>(query.expressions_size())) {
    Fail(Code::kInvalid, "a group or an aggregate lacks its expression");
  }
  return query.expressions(static_cast<int>(expression)).type();
}

Grouping& ValueList(Grouping::Kind kind, uint32_t argument, pb::Type type,
                    std::vector<Grouping>& groupings) {
  const auto found = std::ranges::find_if(
      groupings, [&](const Grouping& it) { return it.kind == kind && it.keys.back() == argument; });
  if (found != groupings.end()) return *found;
  Grouping list{kind, groupings[0].keys};
  list.keys.push_back(argument);
  if (kind == Grouping::Kind::kRanked) list.states.push_back({A::COUNT, type, {argument}});
  return groupings.emplace_back(std::move(list));
}

}  // namespace

std::vector<std::unique_ptr<Accumulator>> Grouping::MakeAccumulators() const {
  std::vector<std::unique_ptr<Accumulator>> accumulators;
  accumulators.reserve(states.size());
  for (const State& it : states) {
    accumulators.push_back(it.function == A::OF_PLUGIN
                               ? CreatePluginFolding(it.fold, it.argument_type)
                               : CreateAccumulator(it.function, it.argument_type));
  }
  return accumulators;
}

std::vector<Grouping> GroupingsOf(const pb::Query& query) {
  std::vector<Grouping> groupings = {{.keys = {query.outputs().begin(), query.outputs().end()}}};
  for (int i = 0; i < query.aggregates_size(); ++i) {
    const A& aggregate = query.aggregates(i);
    const A::Function function = aggregate.function();
    const bool ranked = function == A::PERCENTILE_CONT || function == A::PERCENTILE_DISC;
    // A group is given its percentile once, when that is known, so MIN will hold it.
    Grouping::State state{
        ranked ? A::MIN : function, TypeOf(query, aggregate.argument()), {}, aggregate.fold()};
    const bool pair = function == A::COVAR_POP || function == A::COVAR_SAMP || function == A::CORR;
    if (pair != aggregate.has_second() || (pair && aggregate.distinct())) {
      Fail(Code::kInvalid, "an aggregate has the wrong arguments");
    }
    if (ranked || aggregate.distinct()) {
      const auto kind = ranked ? Grouping::Kind::kRanked : Grouping::Kind::kDistinct;
      ValueList(kind, aggregate.argument(), state.argument_type, groupings).serves.push_back(i);
    } else {
      state.arguments = {aggregate.argument()};
      if (pair) state.arguments.push_back(aggregate.second());
    }
    groupings[0].states.push_back(std::move(state));
  }
  for (Grouping& grouping : groupings) {
    for (const uint32_t key : grouping.keys) grouping.types.push_back(TypeOf(query, key));
    for (const auto& it : grouping.MakeAccumulators()) grouping.types.push_back(it->state_type());
    if (query.batch_rows() > 0) {
      grouping.batch_rows = std::min<size_t>(query.batch_rows(), kBatchRows);
    }
  }
  return groupings;
}

}  // namespace harrow::aggregate
