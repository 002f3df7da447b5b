#include "aggregate/percentile.h"

#include "base/error.h"

namespace harrow::aggregate {

Percentile::Percentile(const pb::Aggregate& aggregate, pb::Type type)
    : fraction_(Decimal::Parse(aggregate.fraction()).value_or(Decimal{-1})),
      continuous_(aggregate.function() == pb::Aggregate::PERCENTILE_CONT) {
  if (fraction_ < Decimal{0} || fraction_ > Decimal{1}) {
    Fail(Code::kInvalid, "a percentile takes a constant fraction from 0 to 1");
  }
  if (type == pb::BOOLEAN || (continuous_ && type == pb::TEXT)) {
    Fail(Code::kInvalid, "that aggregate takes only numbers");
  }
}

Decimal Percentile::Position(uint64_t count) const {
  return fraction_ * Decimal{count - (continuous_ ? 1 : 0)};
}

std::pair<uint64_t, uint64_t> Percentile::Ranks(uint64_t count) const {
  const auto [floor, rest] = Position(count).Split();
  const auto whole = static_cast<uint64_t>(floor);
  if (continuous_) return {whole, whole + (rest != 0 ? 1 : 0)};
  const uint64_t rank = rest != 0 || whole == 0 ? whole : whole - 1;
  return {rank, rank};
}

ValueView Percentile::Result(uint64_t count, const ValueView& low, const ValueView& high) const {
  const auto [rank, next_rank] = Ranks(count);
  if (rank == next_rank || low == high) return low;
  const Decimal share = (Position(count) - Decimal{rank}).Normalized();
  if (const auto* real = std::get_if<double>(&low)) {
    return std::lerp(*real, std::get<double>(high), share.ToDouble());
  }
  const Decimal from = std::get<Decimal>(low);
  return (from + (std::get<Decimal>(high) - from) * share).Normalized();
}

}  // namespace harrow::aggregate
