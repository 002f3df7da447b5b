#pragma once

#include "pipeline/row_feed.h"

namespace harrow {

// Counts rows and cells and, for a delete, lists a marker for each cell. A marker
// has its cell's own time, so it hides nothing that is written later.
pipeline::RowConsumer BulkDeleter(const pb::BulkDelete& bulk_delete, pb::Reply::Deleted& deleted);

}  // namespace harrow
