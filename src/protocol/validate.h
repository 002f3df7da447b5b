#pragma once

#include "base/key_range.h"
#include "harrow.pb.h"

namespace harrow {

// Throws kInvalid if the request is malformed, and kNoPath if it asks for what this build does not
// know: the client can then do the work itself.
void Validate(const pb::Request& request, const KeyRanges& ranges);

}  // namespace harrow
