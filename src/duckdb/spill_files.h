#pragma once

#include "duckdb/prelude.h"

namespace harrow::duck {

// DuckDB is told to spill into this folder, which does not exist.
inline constexpr const char* kSpillFolder = "harrow-spill://";

// Gives that folder files under TMPDIR that have no names. So no other user can read them, and a
// kill leaves none behind. It adds the bytes that it writes to `written`.
db::unique_ptr<db::FileSystem> MakeSpillFiles(std::atomic<uint64_t>& written);

}  // namespace harrow::duck
