// Bytes as they are written in SQL.
#pragma once

#include <string>
#include <string_view>

namespace harrow::io {

bool IsPlainWord(std::string_view name);
std::string SqlString(const std::string& bytes);
std::string SqlName(const std::string& name);

}  // namespace harrow::io
