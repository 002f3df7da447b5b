#pragma once

#include <vector>

#include "harrow.pb.h"

namespace harrow::aggregate {

// Deals a page's groups into parts by a hash of their keys. No aggregate may need its values.
std::vector<pb::Reply::Groups> SplitGroups(const pb::Query& query, const pb::Reply::Groups& page,
                                           size_t count);

}  // namespace harrow::aggregate
