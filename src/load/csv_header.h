// Tells a header from a first line of data, by the records below it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace harrow::load {

using SampledRecords = std::vector<std::vector<std::string>>;

// Whether some column has a name above numbers or dates.
bool ShowsHeader(const std::vector<std::string>& first, const SampledRecords& below);

// A field of the first line that looks like data, if there is one.
std::optional<std::string> FindDataIn(const std::vector<std::string>& first,
                                      const SampledRecords& below);

}  // namespace harrow::load
