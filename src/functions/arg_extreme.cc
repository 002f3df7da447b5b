// arg_min and arg_max take the extreme of text that sorts as a key does and carries a value: the
// sort keys of both, the value, and its u32 size.
#include "base/sort_key.h"
#include "functions/each.h"

namespace harrow::functions {
namespace {

template <class T>
Function SortKeyOf(Type type) {
  return {"_sort_key", {type}, kText, Each([](T value) {
            std::string key;
            AppendSortKey(key, value);
            return key;
          })};
}

template <class T>
Function Attach(Type type) {
  return {"_attach", {kText, type}, kText, Each([](Text key, T value) {
            std::string packed(key);
            AppendSortKey(packed, value);
            const size_t start = packed.size();
            AppendValue(packed, value);
            AppendBig<uint32_t>(packed, packed.size() - start);
            return packed;
          })};
}

// The second argument only gives the type.
template <class T>
Function Detach(Type type) {
  return {"_detach", {kText, type}, type, Each([](Text packed, T) -> Maybe<T> {
            ByteReader end(packed);
            const Text front = end.Bytes(packed.size() - sizeof(uint32_t));
            ByteReader in(front);
            in.Bytes(front.size() - end.Big<uint32_t>());
            const ValueView value = ReadValue(in);
            return std::holds_alternative<T>(value) ? Maybe<T>(std::get<T>(value)) : std::nullopt;
          })};
}

}  // namespace

std::vector<Function> ArgExtremeFunctions() {
  return {
      SortKeyOf<Text>(kText),    SortKeyOf<Decimal>(kExact), SortKeyOf<double>(kReal),
      SortKeyOf<bool>(kBoolean), Attach<Text>(kText),        Attach<Decimal>(kExact),
      Attach<double>(kReal),     Attach<bool>(kBoolean),     Detach<Text>(kText),
      Detach<Decimal>(kExact),   Detach<double>(kReal),      Detach<bool>(kBoolean),
  };
}

}  // namespace harrow::functions
