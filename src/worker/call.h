#pragma once

#include <span>
#include <string>

#include "worker/link.h"

namespace harrow::worker {

// Serves each serialised pb::Call, fetching its blocks over the link, and sends its reply. A
// failure of a call becomes that reply; only a broken link or a lack of memory is thrown.
void ServeCalls(std::span<const std::string> calls, Link& link);

}  // namespace harrow::worker
