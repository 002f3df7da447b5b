#pragma once

#include "client/fan_out.h"

namespace harrow::full {

// As Host::Catalog(). A namespace is a schema.
std::vector<Row> InformationSchema(const std::string& view, TableReader& cluster,
                                   const client::ReadOptions& options);

}  // namespace harrow::full
