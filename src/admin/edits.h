// From what a user asks for to a checked table layout or mutation.
#pragma once

#include <optional>

#include "host/cluster.h"

namespace harrow::admin {

TableLayout LayoutOf(const std::vector<std::string>& families,
                     const std::vector<std::string>& splits, int versions,
                     std::optional<int64_t> ttl_seconds);

// With no value it deletes: a column, a family if there is no colon, or the row if `column` is
// empty. The result points into the arguments.
Mutation MutationOf(std::string_view row, std::string_view column,
                    std::optional<std::string_view> value, int64_t timestamp);

}  // namespace harrow::admin
