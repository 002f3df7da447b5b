#pragma once

#include <string>

#include "base/file.h"

namespace harrow::postgres {

// A socket that listens on host:port and does not block. `bound` is given the same with the real
// port. Any address but loopback is refused unless `has_tls`.
File Listen(const std::string& address, bool has_tls, std::string& bound);

}  // namespace harrow::postgres
