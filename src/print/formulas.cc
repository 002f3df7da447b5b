#include "print/formulas.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

namespace harrow::print {

bool NeedsFormulaEscape(std::string_view text) {
  if (text.empty() || absl::ascii_isalnum(text[0])) return false;
  // A spreadsheet may drop spaces from the front, and take full-width signs for plain ones.
  static const RE2 kFormula(R"((?s)'*([\t\r]|[\s\pZ\x{200B}\x{FEFF}]*[-=+@＝＋－＠].))");
  static const RE2 kPlainNumber(R"('*[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)");
  return kFormula.Match(text, 0, text.size(), RE2::ANCHOR_START, nullptr, 0) &&
         !RE2::FullMatch(text, kPlainNumber);
}

}  // namespace harrow::print
