// SQLite trusts what it reads. This layer keeps a checksum at the end of each page, so that a
// damaged one fails with SQLITE_IOERR_DATA.
#pragma once

#include <cstdint>

namespace harrow::embedded {

// What a new database must reserve of each page. One that has reserved nothing is left as it is.
inline constexpr int kChecksumBytes = 8;

// The `user_version` of a database that has checksums.
inline constexpr int64_t kChecksumFormat = 3;

// The name of the layer, for sqlite3_open_v2().
const char* ChecksumLayer();

}  // namespace harrow::embedded
