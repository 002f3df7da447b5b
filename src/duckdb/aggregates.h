// Harrow's aggregates. Where DuckDB's own gives the same answer, it is used, on arguments that
// Harrow has read. For the rest, the host has a Fold.
#pragma once

#include "duckdb/scan_function.h"

namespace harrow::duck {

// One aggregate stands in for all those of plugins. Its last argument is the name of the real one.
inline constexpr const char* kOfPlugin = "of_plugin";

// The function that stands for an aggregate, by its usual name, until its arguments are bound.
inline std::string AggregateFunctionFor(const std::string& name) { return "harrow_" + name; }

// The call that Harrow's planner would take for it. Nothing if there is none.
std::optional<Syntax> LiftAggregate(db::BoundAggregateExpression& aggregate, const Leaf& leaf);

// That call, as a column that the scan could give once it is grouped.
std::optional<full::Output> LiftTotal(const ScanNode& node,
                                      db::BoundAggregateExpression& aggregate);

// Whether it is a min or a max of text with no type.
bool IsUntypedExtreme(const db::BoundAggregateExpression& aggregate);

// One of DuckDB's own.
db::unique_ptr<db::BoundAggregateExpression> BindOwnAggregate(db::ClientContext& context,
                                                              const std::string& name,
                                                              db::vector<Bound> arguments);

// Has a min or a max of text with no type take censuses, in the place of values.
void TakeCensuses(db::BoundAggregateExpression& extreme, Bound censuses);

void RegisterAggregates(db::ExtensionLoader& loader);

}  // namespace harrow::duck
