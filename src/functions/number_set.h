// A large set of whole numbers, such as the keys that a join has found, as one constant.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace harrow::functions {

// Takes them in rising order, each once. The function _among(number, set) reads the result.
std::string PackNumbers(std::span<const int64_t> numbers);

}  // namespace harrow::functions
