// Text that a spreadsheet would run, and the ' that makes it text again.
#pragma once

#include <string_view>

namespace harrow::print {

// Whether CSV puts ' before the text. That holds too for such text that has ' before it already,
// so that taking one off always restores the bytes.
bool NeedsFormulaEscape(std::string_view text);

inline bool HasFormulaEscape(std::string_view field) {
  return field.starts_with('\'') && NeedsFormulaEscape(field.substr(1));
}

}  // namespace harrow::print
