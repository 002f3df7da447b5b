#include "functions/number_set.h"

#include "base/byte_reader.h"
#include "functions/each.h"

// A set is its least number as an i64, and then the step to each next one, as a varint. A step too
// large for that is 0, and then the number as an i64.
namespace harrow::functions {
namespace {

constexpr uint64_t kMaxStep = INT32_MAX;

uint64_t Distance(int64_t from, int64_t to) {
  return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
}

class NumberSet {
 public:
  void operator()(Call& call) {
    if (call.rows.empty()) return;
    const Vector& set = *call.arguments[1];
    if (!set.constant() || !set.valid()[0]) Fail(Code::kInvalid, "the query is malformed");
    if (!std::exchange(unpacked_, true)) Unpack(set.values<Text>()[0]);
    const Vector& in = *call.arguments[0];
    const bool* valid = in.valid();
    const Slots<bool> out = call.out.Write<bool>();
    std::copy_n(valid, EndOf(call.rows), out.valid);
    if (const Narrow* narrow = in.narrow(); narrow != nullptr && narrow->scale == 0) {
      for (const uint16_t row : call.rows) out.values[row] = Has(narrow->units[row]);
      return;
    }
    for (const uint16_t row : call.rows) {
      const Decimal number = valid[row] ? in.values<Decimal>()[row].Normalized() : Decimal();
      const auto whole = static_cast<int64_t>(number.units);
      out.values[row] = number.scale == 0 && whole == number.units && Has(whole);
    }
  }

 private:
  void Unpack(Text packed) {
    constexpr uint64_t kMaxBits = uint64_t{1} << 27;
    for (ByteReader in(packed); !in.empty();) {
      const uint64_t step = sorted_.empty() ? 0 : in.Varint();
      sorted_.push_back(step == 0 ? LoadNative<int64_t>(in.Bytes(sizeof(int64_t)).data())
                                  : static_cast<int64_t>(sorted_.back() + step));
    }
    if (!std::ranges::is_sorted(sorted_)) Fail(Code::kInvalid, "the query is malformed");
    if (sorted_.empty() || Distance(sorted_.front(), sorted_.back()) >= kMaxBits) return;
    least_ = sorted_.front();
    bits_.resize(Distance(least_, sorted_.back()) / 64 + 1);
    for (const int64_t number : std::exchange(sorted_, {})) {
      bits_[Distance(least_, number) / 64] |= uint64_t{1} << Distance(least_, number) % 64;
    }
  }

  bool Has(int64_t number) const {
    const uint64_t bit = Distance(least_, number);
    if (bit / 64 < bits_.size()) return (bits_[bit / 64] >> bit % 64 & 1) != 0;
    return std::ranges::binary_search(sorted_, number);
  }

  bool unpacked_ = false;
  // It has a bit for each number from the least, or else a list.
  int64_t least_ = 0;
  std::vector<uint64_t> bits_;
  std::vector<int64_t> sorted_;
};

}  // namespace

std::string PackNumbers(std::span<const int64_t> numbers) {
  std::string packed;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const uint64_t step = i == 0 ? UINT64_MAX : Distance(numbers[i - 1], numbers[i]);
    if (i > 0) AppendVarint(packed, step <= kMaxStep ? step : 0);
    if (step <= kMaxStep) continue;
    packed.resize(packed.size() + sizeof(int64_t));
    StoreNative(packed.data() + packed.size() - sizeof(int64_t), numbers[i]);
  }
  return packed;
}

std::vector<Function> NumberSetFunctions() {
  return {{"_among", {kExact, kText}, kBoolean, NumberSet()}};
}

}  // namespace harrow::functions
