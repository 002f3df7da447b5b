// Phoenix's own record of a table, which settles what no sample can: names, types and key order.
#pragma once

#include "admin/survey.h"
#include "client/fan_out.h"

namespace harrow::admin {

// The parts of the key and the columns. None if there is no SYSTEM.CATALOG, the user may not read
// it, or it does not have the table.
std::vector<Survey::Item> ReadPhoenixCatalog(TableReader& cluster, const std::string& table,
                                             const client::ReadOptions& options);

// Why only Phoenix may write to the table, or nothing if others may. Throws kDenied if the user may
// not read the catalog.
std::optional<std::string> FindPhoenixObstacle(TableReader& cluster, const std::string& table,
                                               const client::ReadOptions& options);

}  // namespace harrow::admin
