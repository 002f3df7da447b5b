// The binary form of numeric. It has four fields of 16 bits: how many digits follow, the power of
// the first, the sign and the scale. Each digit is of base 10,000, and has 16 bits too.
#pragma once

#include <string>
#include <string_view>

#include "base/decimal.h"

namespace harrow::postgres {

void AppendNumeric(std::string& out, const Decimal& number);

// Its decimal text. Throws a Failure if it is malformed, or no Decimal could hold it.
std::string NumericText(std::string_view bytes);

}  // namespace harrow::postgres
