// Rough counts of rows, by which DuckDB orders its joins. No answer depends on them.
#pragma once

#include "full/tables.h"

namespace harrow::full {

class Estimates {
 public:
  Estimates(Run& run, Tables& tables) : run_(run), tables_(tables) {}

  uint64_t OfTable(size_t mention);

  // Of the rows that pass the scan's conditions. It tries those on a few rows.
  uint64_t OfRows(const Scan& scan);

 private:
  uint64_t Sample(const Scan& scan);

  Run& run_;
  Tables& tables_;
  std::map<const harrow::Table*, uint64_t> cells_;
  std::map<std::string, uint64_t> passing_;  // By table and conditions.
};

}  // namespace harrow::full
