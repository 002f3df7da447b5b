// Operations on the bits of integers. A negative one has as many leading ones as are needed, so no
// result depends on a width, and none wraps.
#include "functions/each.h"

namespace harrow::functions {
namespace {

Int128 BitsOf(const Decimal& number) {
  const auto [whole, fraction] = number.Split();
  if (fraction != 0) Fail(Code::kInvalid, "{} is not a whole number", number.ToString());
  return whole;
}

// For functions whose answer would depend on how wide a negative number is.
Int128 UnsignedBitsOf(const Decimal& number) {
  if (number.units >= 0) return BitsOf(number);
  Fail(Code::kInvalid,
       "{} is negative, so the answer depends on its width; mask it, as in x & 0xFFFFFFFF",
       number.ToString());
}

int Places(int64_t count) {
  if (count < 0) Fail(Code::kInvalid, "a shift of {} places is negative", count);
  return static_cast<int>(std::min<int64_t>(count, 127));
}

Decimal ShiftLeft(Decimal number, int64_t count) {
  const Int128 bits = BitsOf(number);
  const auto shifted = static_cast<Int128>(static_cast<__uint128_t>(bits) << Places(count));
  if (shifted >> Places(count) != bits || (bits != 0 && count > 126)) {
    Fail(Code::kInvalid, "{} << {} needs more than 38 digits", number.ToString(), count);
  }
  return {shifted};
}

template <class Operation>
Function Bitwise(std::string name) {
  return {std::move(name), {kExact, kExact}, kExact, Each([](Decimal a, Decimal b) {
            return Decimal{Operation()(BitsOf(a), BitsOf(b))};
          })};
}

}  // namespace

std::vector<Function> BitFunctions() {
  return {
      Bitwise<std::bit_and<>>("bitand"),
      Bitwise<std::bit_or<>>("bitor"),
      Bitwise<std::bit_xor<>>("bitxor"),
      {"bitnot", {kExact}, kExact, Each([](Decimal x) { return Decimal{~BitsOf(x)}; })},
      {"shiftleft", {kExact, kExact}, kExact, Each(ShiftLeft)},
      {"shiftright", {kExact, kExact}, kExact, Each([](Decimal x, int64_t count) {
         return Decimal{BitsOf(x) >> Places(count)};
       })},
      {"shiftrightunsigned", {kExact, kExact}, kExact, Each([](Decimal x, int64_t count) {
         return Decimal{UnsignedBitsOf(x) >> Places(count)};
       })},
      {"getbit", {kExact, kExact}, kExact, Each([](Decimal x, int64_t place) {
         return Decimal{BitsOf(x) >> Places(place) & 1};
       })},
      {"bit_count", {kExact}, kExact, Each([](Decimal x) {
         const Int128 bits = UnsignedBitsOf(x);
         return Decimal{std::popcount(static_cast<uint64_t>(bits)) +
                        std::popcount(static_cast<uint64_t>(bits >> 64))};
       })},
  };
}

}  // namespace harrow::functions
