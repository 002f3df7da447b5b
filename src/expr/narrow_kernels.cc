#include "expr/narrow_kernels.h"

#include "column/simd.h"

namespace harrow::expr {
namespace {

using Op = pb::Expression;

// Nothing unless all fit 64 bits.
std::optional<Bounds> BoundsOf(std::initializer_list<Int128> corners) {
  const auto [least, greatest] = std::minmax(corners);
  if (least < INT64_MIN || greatest > INT64_MAX) return {};
  return Bounds{static_cast<int64_t>(least), static_cast<int64_t>(greatest)};
}

std::optional<Bounds> ResultBounds(Op::Op op, Bounds a, Bounds b) {
  const Int128 low = a.least;
  const Int128 high = a.greatest;
  if (op == Op::ADD) return BoundsOf({low + b.least, high + b.greatest});
  if (op == Op::SUBTRACT) return BoundsOf({low - b.greatest, high - b.least});
  return BoundsOf({low * b.least, low * b.greatest, high * b.least, high * b.greatest});
}

// Brings the numbers to a greater scale, in `room`. Returns false if they would not fit.
bool Rescale(Narrow& numbers, int scale, size_t count, PerRow<int64_t>& room) {
  constexpr int kMaxShift = 18;
  if (scale - numbers.scale > kMaxShift) return false;
  const auto factor = static_cast<int64_t>(PowerOfTen(scale - numbers.scale));
  const std::optional<Bounds> bounds = ResultBounds(Op::MULTIPLY, numbers.bounds, {factor, factor});
  if (!bounds) return false;
  room.fill(factor);
  simd::Chosen().multiply(numbers.units, room.data(), count, room.data());
  numbers = {room.data(), scale, *bounds};
  return true;
}

}  // namespace

bool ApplyNarrow(Op::Op op, const Vector& a, const Vector& b, Rows rows, Vector& out) {
  if (op == Op::DIVIDE || op == Op::REMAINDER || a.narrow() == nullptr || b.narrow() == nullptr) {
    return false;
  }
  Narrow x = *a.narrow();
  Narrow y = *b.narrow();
  // To work on the rows between the selected ones costs less than to pass over them.
  const size_t count = EndOf(rows);
  const int scale = op == Op::MULTIPLY ? x.scale + y.scale : std::max(x.scale, y.scale);
  PerRow<int64_t> room;
  if (scale > Decimal::kMaxDigits || (op != Op::MULTIPLY && x.scale != y.scale &&
                                      !Rescale(x.scale < y.scale ? x : y, scale, count, room))) {
    return false;
  }
  const simd::Kernels& simd = simd::Chosen();
  if (op == Op::EQUAL || op == Op::LESS || op == Op::LESS_OR_EQUAL) {
    const Slots<bool> results = out.Write<bool>();
    const auto compare =
        op == Op::EQUAL ? simd.equal : (op == Op::LESS ? simd.less : simd.less_or_equal);
    compare(x.units, y.units, count, results.values);
    simd.both(a.valid(), b.valid(), count, results.valid);
    return true;
  }
  const std::optional<Bounds> bounds = ResultBounds(op, x.bounds, y.bounds);
  if (!bounds) return false;
  const Slots<int64_t> results = out.WriteNarrow();
  const auto calculate =
      op == Op::ADD ? simd.add : (op == Op::SUBTRACT ? simd.subtract : simd.multiply);
  calculate(x.units, y.units, count, results.values);
  simd.both(a.valid(), b.valid(), count, results.valid);
  out.SetScale(scale, *bounds);
  return true;
}

}  // namespace harrow::expr
