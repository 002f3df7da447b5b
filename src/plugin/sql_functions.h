#pragma once

#include "plugin/handler.h"

namespace harrow::plugin {

// Makes the functions among a plugin's offers known to this process, as functions/of_plugins.h
// describes. The provider must last as long as the process.
void AddSqlFunctions(const std::string& hash, const std::vector<std::string>& offers,
                     Provider& provider);

}  // namespace harrow::plugin
