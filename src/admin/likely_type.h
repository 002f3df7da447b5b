#pragma once

#include <string>
#include <vector>

#include "functions/encodings.h"

namespace harrow::admin {

struct LikelyType {
  std::string type;         // Of DECLARE TABLE. It is `untyped` unless just one reading is likely.
  std::string remark = {};  // The readings that are left open.
};

// From a sample of the values of a column or a part of the key. `name` is the column's.
LikelyType FindLikelyType(std::vector<std::string> values, std::string_view name,
                          functions::SampleContext context);

}  // namespace harrow::admin
