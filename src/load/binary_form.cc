#include "load/binary_form.h"

#include <absl/strings/ascii.h>

#include <array>

#include "base/escape.h"
#include "functions/encoders.h"

namespace harrow::load {
namespace {

template <auto kParse>
std::optional<std::string> EncodeParsed(std::string_view form, std::string_view text) {
  const auto value = kParse(text);
  return value ? functions::Encode(form, *value) : std::nullopt;
}

constexpr std::array<BinaryForm, 7> kBinaryForms{{{"long", EncodeParsed<Decimal::Parse>},
                                                  {"int", EncodeParsed<Decimal::Parse>},
                                                  {"short", EncodeParsed<Decimal::Parse>},
                                                  {"double", EncodeParsed<ParseDouble>},
                                                  {"float", EncodeParsed<ParseDouble>},
                                                  {"boolean", EncodeParsed<ParseTruth>},
                                                  {"bigdecimal", EncodeParsed<Decimal::Parse>}}};

}  // namespace

const BinaryForm& BinaryFormNamed(std::string_view name) {
  const auto* found =
      std::ranges::find(kBinaryForms, absl::AsciiStrToLower(std::string(name)), &BinaryForm::name);
  if (found == kBinaryForms.end()) {
    Fail(Code::kUsage,
         "{} is not a binary form: use long, int, short, double, float, boolean or bigdecimal",
         Quote(name));
  }
  return *found;
}

}  // namespace harrow::load
