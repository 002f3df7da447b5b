// DuckDB's own limit counts only the blocks that it can spill. The values that a function makes,
// such as the list of range(1e9), come from allocators that count nothing. These put a bound on
// them.
#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

// Once it has passed its limit, it refuses large allocations. Small ones go on, so that a statement
// which is not to blame can finish.
struct Budget : db::PrivateAllocatorData {
  std::atomic<size_t> limit = 0;
  std::atomic<size_t> used = 0;
};

db::unique_ptr<db::Allocator> AllocatorWith(db::unique_ptr<Budget> budget);

// That of the one allocator which all the databases of a process share. The first call must come
// before any is opened. Each statement adds to its limit for as long as it runs.
Budget& SharedBudget();

}  // namespace harrow::duck
