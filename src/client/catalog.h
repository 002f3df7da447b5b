// What SHOW TABLES, DESCRIBE and information_schema list.
#pragma once

#include <string>
#include <vector>

#include "client/fan_out.h"

namespace harrow::client {

struct ColumnListing {
  std::string name;
  std::string type;  // As a CAST would name it; or "untyped".
};

// The columns that * stands for.
std::vector<ColumnListing> ListColumns(Table& table, const ReadOptions& options);

}  // namespace harrow::client
