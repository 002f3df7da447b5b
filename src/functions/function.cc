#include "functions/function.h"

#include "functions/each.h"
#include "functions/of_plugins.h"

namespace harrow::functions {

void CheckTextSize(size_t size) {
#ifdef HARROW_FUZZ
  // With each byte traced, a few rows of the longest text take so long that they look like a hang.
  constexpr size_t kMaxTextBytes = 1 << 20;
#else
  constexpr size_t kMaxTextBytes = 32 << 20;
#endif
  if (size <= kMaxTextBytes) return;
  Fail(Code::kInvalid, "a function's text passes the limit of {} MiB", kMaxTextBytes >> 20);
}

int64_t WholeNumber(const Decimal& number) {
  const auto [whole, fraction] = number.Split();
  if (fraction != 0) Fail(Code::kInvalid, "{} is not a whole number", number.ToString());
  return static_cast<int64_t>(std::clamp<Int128>(whole, INT64_MIN / 2 + 1, INT64_MAX / 2));
}

const std::vector<Function>& AllFunctions() {
  static const std::vector<Function> kAll = [] {
    std::vector<Function> all;
    for (const auto list : {Decoders, JsonFunctions, ProtobufFunctions, AvroFunctions, KeyFunctions,
                            PhoenixDecoders, OrderedDecoders}) {
      std::ranges::move(list(), std::back_inserter(all));
    }
    for (Function& function : all) function.decodes = true;
    for (const auto list :
         {TextFunctions, PatternFunctions, NumberFunctions, TimeFunctions, ZoneFunctions,
          ArgExtremeFunctions, UntypedFunctions, BitFunctions, NumberSetFunctions}) {
      std::ranges::move(list(), std::back_inserter(all));
    }
    return all;
  }();
  return kAll;
}

const Function* Find(std::string_view name, std::span<const pb::Type> arguments) {
  const auto fits = [&](const Function& it) {
    return it.name == name && std::ranges::equal(it.takes, arguments, {}, EngineType);
  };
  const auto own = std::ranges::find_if(AllFunctions(), fits);
  if (own != AllFunctions().end()) return &*own;
  const Function* added = FindOfPlugin(name);
  return added != nullptr && fits(*added) ? added : nullptr;
}

}  // namespace harrow::functions
