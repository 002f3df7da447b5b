#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace harrow {

// How far one stage of a long job has come.
struct Progress {
  std::string_view stage;  // Such as "reading". The text lasts as long as the program.
  uint64_t rows = 0;
  std::optional<double> share = {};  // From 0 to 1; an estimate.
};

}  // namespace harrow
