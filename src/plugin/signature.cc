#include "plugin/signature.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/escape.h"

namespace harrow::plugin {
namespace {

// In the order of their numbers.
constexpr std::array<std::string_view, 4> kTypeNames = {"text", "integer", "double", "boolean"};

int32_t TypeNumber(const std::string& name) {
  return static_cast<int32_t>(std::ranges::find(kTypeNames, name) - kTypeNames.begin());
}

bool IsWhole(const Signature& it) {
  constexpr size_t kMaxArguments = 4;
  const auto known = [](int32_t type) { return type >= 0 && type < std::ssize(kTypeNames); };
  return !it.takes.empty() && it.takes.size() <= kMaxArguments && known(it.gives) &&
         std::ranges::all_of(it.takes, known);
}

}  // namespace

Signature Signature::Of(const harrow_function& function) {
  Signature signature{function.name != nullptr ? function.name : "",
                      {function.takes, function.takes + function.take_count},
                      function.gives,
                      function.fold != nullptr};
  if (!RE2::FullMatch(signature.name, "[a-z][a-z0-9_]*")) {
    Fail(Code::kPlugin, "{} cannot name a function: use small letters, digits and '_'",
         Quote(signature.name));
  }
  if (function.call == nullptr || !IsWhole(signature)) {
    Fail(Code::kPlugin, "{} must take one to four arguments, of SQL's types",
         Quote(signature.name));
  }
  return signature;
}

std::optional<Signature> Signature::Parse(const std::string& offer) {
  static const RE2 kForm(R"((\w+)\(([a-z,]+)\):([a-z]+)(:aggregate)?)");
  Signature signature;
  std::string takes;
  std::string gives;
  std::string kind;
  if (!RE2::FullMatch(offer, kForm, &signature.name, &takes, &gives, &kind)) return {};
  for (const absl::string_view type : absl::StrSplit(takes, ',')) {
    signature.takes.push_back(TypeNumber(std::string(type)));
  }
  signature.gives = TypeNumber(gives);
  signature.aggregate = !kind.empty();
  return IsWhole(signature) ? std::optional(signature) : std::nullopt;
}

std::string Signature::ToString() const {
  std::vector<std::string_view> names;
  names.reserve(takes.size());
  for (const int32_t type : takes) names.push_back(kTypeNames.at(type));
  return fmt::format("{}({}):{}{}", name, fmt::join(names, ","), kTypeNames.at(gives),
                     aggregate ? ":aggregate" : "");
}

}  // namespace harrow::plugin
