#pragma once

#include <vector>

#include "aggregate/accumulator.h"

namespace harrow::aggregate {

// One way in which a query groups its rows. The first is its GROUP BY. DISTINCT and percentiles
// need each group's values, so each argument of theirs has a value list: a grouping by the same key
// and then by that argument.
struct Grouping {
  enum class Kind {
    kGroups,
    kDistinct,  // A value list with no state.
    kRanked,    // A value list that counts how often each value has come.
  };

  struct State {
    pb::Aggregate::Function function;
    pb::Type argument_type;
    std::vector<uint32_t> arguments;  // None if a value list supplies them, on the client.
    std::string fold = {};            // As in pb::Aggregate.
  };

  Kind kind = Kind::kGroups;
  std::vector<uint32_t> keys = {};   // Expressions of the query.
  std::vector<State> states = {};    // Of the groups: one for each aggregate.
  std::vector<int> serves = {};      // Of a value list: the aggregates that need it.
  std::vector<pb::Type> types = {};  // Of the columns that it travels in: keys, then states.
  size_t batch_rows = kBatchRows;

  std::vector<Vector> MakeVectors() const { return {types.begin(), types.end()}; }
  std::vector<std::unique_ptr<Accumulator>> MakeAccumulators() const;
};

// Throws kInvalid on a malformed query.
std::vector<Grouping> GroupingsOf(const pb::Query& query);

}  // namespace harrow::aggregate
