#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harrow::load {

struct CsvLayout {
  uint64_t title_lines = 0;  // Above the header, blank ones too.
  char separator = ',';
  bool padded = false;  // The header has a space after a separator.
};

// For a file that has no header, and so many columns.
CsvLayout FindLayout(std::string_view text, std::optional<char> separator, size_t columns);

// Looks at the first lines of a file. docs/loading.md gives the rules.
CsvLayout FindLayout(std::string_view text, std::optional<char> separator, bool may_have_title,
                     const std::vector<std::string>& expected);

}  // namespace harrow::load
