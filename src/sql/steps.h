// A plan in words, for EXPLAIN.
#pragma once

#include "sql/planner.h"

namespace harrow::sql {

// Each is a step's name and its details.
using Steps = std::vector<std::pair<std::string, std::string>>;

// `plan` has been made from `select`.
Steps ServerSteps(const Statement& select, const Plan& plan, const Steps& after_filter = {});
Steps ClientSteps(const Statement& select, const Plan& plan);

}  // namespace harrow::sql
