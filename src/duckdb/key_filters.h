#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// A join reads all of one side before any of the other. Where that other is one of Harrow's scans,
// the first side's keys are collected on the way, and the scan asks only for rows that have them.
void PushJoinKeys(Query& query, db::ClientContext& context, Plan& plan);

}  // namespace harrow::duck
