#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace harrow::functions {

// A field's name, or a position in an array.
using FieldStep = std::variant<std::string, size_t>;

// Reads $.a."b.c"[0], or else the plain name of one field. Throws kInvalid.
std::vector<FieldStep> ParseFieldPath(std::string_view path);

}  // namespace harrow::functions
