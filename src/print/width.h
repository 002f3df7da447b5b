#pragma once

#include <cwchar>
#include <string>

namespace harrow::print {

// Of escaped text, in terminal cells. It relies on a UTF-8 locale.
inline size_t Width(const std::string& text) {
  std::wstring wide(text.size(), L'\0');
  const size_t size = std::mbstowcs(wide.data(), text.c_str(), wide.size());
  const int width = size > wide.size() ? -1 : wcswidth(wide.data(), size);
  return width < 0 ? text.size() : static_cast<size_t>(width);
}

}  // namespace harrow::print
