#pragma once

#include <optional>
#include <string>

#include "client/fan_out.h"
#include "sql/planner.h"

namespace harrow::client {

// A declaration that could spare the plan its scan, if the table's first keys are made of columns
// that it reads, and nothing says so.
std::optional<std::string> AdviseKey(Table& table, const sql::Plan& plan,
                                     const ReadOptions& options);

}  // namespace harrow::client
