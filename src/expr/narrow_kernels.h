#pragma once

#include "column/vector.h"

namespace harrow::expr {

// ApplyBinary() on 64 bits, for all but division. Returns false, having done nothing, unless both
// sides are narrow and their bounds show that nothing can overflow.
bool ApplyNarrow(pb::Expression::Op op, const Vector& a, const Vector& b, Rows rows, Vector& out);

}  // namespace harrow::expr
