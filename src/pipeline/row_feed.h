// Rows one by one, in the form that plugins take, for work that is not done by columns.
#pragma once

#include <functional>
#include <span>

#include "base/retry.h"
#include "harrow/abi.h"
#include "host/region.h"
#include "pipeline/scan_progress.h"

namespace harrow::pipeline {

inline std::string_view ViewOf(harrow_bytes bytes) { return {bytes.data, bytes.size}; }
inline harrow_bytes BytesOf(std::string_view view) { return {view.data(), view.size()}; }

using PassedRows = std::span<const harrow_row>;

// Returns false to be given no more.
using RowConsumer = std::function<bool(PassedRows)>;

// Passes on the rows that the request's query keeps, with its outputs as their columns and its
// `cells` as their cells. However slow the consumer, it stops soon after `end`.
ScanProgress FeedRows(const pb::Request& request, Region& region, Deadline end,
                      const RowConsumer& consume);

}  // namespace harrow::pipeline
