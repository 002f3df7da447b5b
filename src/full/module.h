// The module that holds DuckDB. It is loaded when it is first needed, and may be absent.
#pragma once

#include <memory>

#include "full/bridge.h"

namespace harrow::full {

// Throws kUnsupported, saying how to add the module. `need` begins that message.
std::unique_ptr<Engine> StartEngine(std::string_view need);

}  // namespace harrow::full
