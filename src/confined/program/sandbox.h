#pragma once

#include <cstddef>

namespace harrow::confined {

// Leaves the process its socket and the plugin, and no way to reach anything else. Then loads the
// plugin, and returns dlopen's handle. Throws std::runtime_error.
void* LoadConfined(size_t memory_bytes);

}  // namespace harrow::confined
