// A fold is one group's state for one aggregate.
//
//   Add         takes a value
//   Partial     gives the state as one value. Default: Result
//   Merge       takes another fold's Partial
//   Show        takes the group's values in order, if the aggregate NeedsValues(). Default: Add
//   Result      gives the aggregate
//   heap_bytes  tells what it holds beyond its own size, if anything
#pragma once

#include <optional>
#include <string>

#include "base/value.h"
#include "functions/census.h"

namespace harrow::aggregate {

[[noreturn]] inline void FailState() {
  Fail(Code::kCorrupt, "a partial result does not fit the query");
}

template <class T>
const T& PartialAs(const ValueView& partial) {
  if (!std::holds_alternative<T>(partial)) FailState();
  return std::get<T>(partial);
}

// A T that outlives the batch that it came from.
template <class T>
using Owned = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;

template <class T>
struct Count {
  uint64_t count = 0;
  void Add(const T&) { ++count; }
  void Merge(const ValueView& other) {
    count += static_cast<uint64_t>(PartialAs<Decimal>(other).units);
  }
  ValueView Result() const { return Decimal{count}; }
};

template <class T>
struct Sum {
  long double total = 0;
  bool any = false;
  void Add(const T& value) {
    total += value;
    any = true;
  }
  void Merge(const ValueView& other) { Add(PartialAs<T>(other)); }
  ValueView Result() const { return any ? ValueView(T(total)) : Null{}; }
};

template <>
struct Sum<Decimal> {
  Decimal total{0, -1};  // No value has that scale.
  [[gnu::always_inline]] void Add(const Decimal& value) {
    Int128 units = 0;
    if (value.scale == total.scale && !__builtin_add_overflow(total.units, value.units, &units))
        [[likely]] {
      total.units = units;
    } else {
      total = total.scale < 0 ? value : AddUnaligned(total, value);
    }
  }
  void Merge(const ValueView& other) { Add(PartialAs<Decimal>(other)); }
  ValueView Result() const { return total.scale < 0 ? ValueView(Null{}) : total; }
};

// Of equal decimals the one with more places wins, so that the order of the rows does not show.
template <class T>
bool WinsTie(const T&, const T&) {
  return false;
}
inline bool WinsTie(const Decimal& value, const Decimal& best) { return value.scale > best.scale; }

template <class T, bool kMax>
struct Extreme {
  std::optional<Owned<T>> best;
  void Add(const T& value) {
    if (best) {
      const auto order = kMax ? Order(value, T(*best)) : Order(T(*best), value);
      if (order < 0 || (order == 0 && !WinsTie(value, T(*best)))) return;
    }
    best = value;
  }
  void Merge(const ValueView& other) { Add(PartialAs<T>(other)); }
  ValueView Result() const { return best ? ValueView(T(*best)) : Null{}; }
  size_t heap_bytes() const
    requires std::is_same_v<T, std::string_view>
  {
    return best ? best->capacity() : 0;
  }
};

// Its result is the census itself, from which the client takes the least or the greatest.
struct CensusFold {
  functions::Census census;
  mutable std::string result;

  void Add(std::string_view value) { census.Add(value); }
  void Merge(const ValueView& other) { census.Merge(PartialAs<std::string_view>(other)); }
  std::string Partial() const { return census.Serialize(); }
  ValueView Result() const { return std::string_view(result = Partial()); }
  size_t heap_bytes() const { return census.heap_bytes(); }
};

// Welford's method. It works from the first value, so that large numbers which lie close together
// lose no digits.
template <class T, bool kSample>
struct Variance {
  using Real = long double;
  Real count = 0;
  Real origin = 0;
  Real mean = 0;     // Less the origin.
  Real squares = 0;  // Of the distances from the mean.

  static Real Widen(double value) { return value; }
  static Real Widen(const Decimal& value) {
    return static_cast<Real>(value.units) / static_cast<Real>(PowerOfTen(value.scale));
  }

  void Join(const Variance& other) {
    if (count == 0) origin = other.origin;
    const Real gap = (other.origin - origin) + (other.mean - mean);
    const Real share = other.count / (count + other.count);
    squares += other.squares + gap * gap * count * share;
    mean += gap * share;
    count += other.count;
  }
  void Add(const T& value) { Join({1, Widen(value)}); }

  // Each figure is two doubles, which add up to it.
  std::string Partial() const {
    std::string bytes;
    for (const Real figure : {count, origin, mean, squares}) {
      const auto rounded = static_cast<double>(figure);
      AppendValue(bytes, rounded);
      AppendValue(bytes, std::isfinite(rounded) ? static_cast<double>(figure - rounded) : 0.0);
    }
    return bytes;
  }
  void Merge(const ValueView& partial) {
    ByteReader in(PartialAs<std::string_view>(partial));
    const auto read = [&] {
      const Real rounded = PartialAs<double>(ReadValue(in));
      return rounded + PartialAs<double>(ReadValue(in));
    };
    if (const Variance other{read(), read(), read(), read()}; other.count > 0) Join(other);
  }

  ValueView Result() const {
    const Real degrees = count - (kSample ? 1 : 0);
    return degrees > 0 ? ValueView(static_cast<double>(squares / degrees)) : Null{};
  }
};

// Counts its values first. It is then shown them in order, and keeps the two that it needs.
template <class T, bool kContinuous>
struct Percentile {
  Decimal fraction;
  Count<T> all = {};
  uint64_t shown = 0;
  uint64_t rank = 0;  // Of `low`, from 0.
  Owned<T> low = {};
  Owned<T> high = {};

  void Add(const T& value) { all.Add(value); }
  void Merge(const ValueView& other) { all.Merge(other); }
  ValueView Partial() const { return all.Result(); }

  Decimal Position() const { return fraction * Decimal{all.count - (kContinuous ? 1 : 0)}; }

  void Show(const T& value, uint64_t times) {
    if (shown == 0) {
      const auto [whole, rest] = Position().Split();
      rank = static_cast<uint64_t>(kContinuous || rest != 0 || whole == 0 ? whole : whole - 1);
    }
    if (shown <= rank) low = value;
    if (shown <= rank + 1) high = value;
    shown += times;
  }

  ValueView Result() const {
    if (shown != all.count) FailState();
    if (shown == 0) return Null{};
    const Decimal share = (Position() - Decimal{rank}).Normalized();
    if (!kContinuous || share.units == 0 || Order(low, high) == 0) return T(low);
    if constexpr (std::is_same_v<T, std::string_view>) {
      FailState();
    } else if constexpr (std::is_same_v<T, double>) {
      return std::lerp(low, high, share.ToDouble());
    } else {
      return (low + (high - low) * share).Normalized();
    }
  }
};

}  // namespace harrow::aggregate
