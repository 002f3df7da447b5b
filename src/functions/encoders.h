#pragma once

#include <optional>
#include <string>

#include "base/value.h"

namespace harrow::functions {

// The bytes from which to_FORM() reads the value, which must be of the type that it gives. Nothing
// if the form cannot hold it. Only a float rounds.
std::optional<std::string> Encode(std::string_view form, const ValueView& value);

}  // namespace harrow::functions
