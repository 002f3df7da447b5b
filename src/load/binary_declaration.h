#pragma once

#include "load/staged_file.h"

namespace harrow::load {

// The declaration that a table has after a load of those columns: the one that it had, or a new one
// for its binary columns. Throws kInvalid if a cell would be read in another form than it is
// stored.
std::string DeclareBinary(const std::string& table, const std::string& saved,
                          const StagingOptions& load, const std::vector<std::string>& columns);

}  // namespace harrow::load
