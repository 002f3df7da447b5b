#pragma once

#include "base/retry.h"
#include "host/region.h"
#include "pipeline/scan_progress.h"

namespace harrow {

// Adds cells up bit for bit as HBase's column interpreters do. Throws kNoPath where only they can.
pipeline::ScanProgress RunStockAggregate(const pb::Request& request, Region& region, Deadline end,
                                         pb::StockAggregate& stock_aggregate);

}  // namespace harrow
