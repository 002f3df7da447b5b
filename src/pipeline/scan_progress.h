#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace harrow::pipeline {

// How far a page's scan has come.
struct ScanProgress {
  std::optional<std::string> resume;  // The first row that is still owed.
  uint64_t rows_read = 0;
  uint64_t blocks_read = 0;
  std::vector<bool> columns_seen = {};
  uint64_t bad_cells = 0;
  uint64_t rows_cached = 0;
  std::set<std::pair<std::string, std::string>> unexpected = {};  // Families and qualifiers.
};

}  // namespace harrow::pipeline
