// Handing schemas and record batches over through Arrow's C data interface. What is exported owns
// its memory until it is released, and so does each child that is moved out of it.
#pragma once

#include <span>

#include "arrow/record_batches.h"
#include "arrow/slabs.h"

namespace harrow::arrow {

void Export(std::span<const ResultColumn> schema, ArrowSchema* out);
void Export(const RecordBatch& batch, Slabs& slabs, ArrowArray* out);

}  // namespace harrow::arrow
