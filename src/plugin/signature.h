#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harrow/abi.h"

namespace harrow::plugin {

// What a function of SQL's takes and gives. Among a plugin's offers it is written
// name(text,integer):double, with :aggregate after that if it is one.
struct Signature {
  std::string name;
  std::vector<int32_t> takes = {};
  int32_t gives = HARROW_TEXT;
  bool aggregate = false;

  // Throws kPlugin if SQL could not call it.
  static Signature Of(const harrow_function& function);
  // Nothing for any other kind of offer.
  static std::optional<Signature> Parse(const std::string& offer);

  std::string ToString() const;
};

}  // namespace harrow::plugin
