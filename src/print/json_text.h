// Single values as JSON.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/value.h"

namespace harrow::print {

std::string JsonString(std::string_view bytes);
std::string JsonItem(const Value& value);

std::string JsonList(std::span<const std::string_view> texts);

}  // namespace harrow::print
