#include "aggregate/accumulator.h"

#include "aggregate/folds.h"
#include "aggregate/sketch.h"

namespace harrow::aggregate {
namespace {

template <class T, class Fold>
class Folding : public Accumulator {
 public:
  explicit Folding(Fold blank) : blank_(std::move(blank)) {}

  void Resize(size_t count) override {
    if (count == 0) heap_bytes_ = 0;
    folds_.resize(count, blank_);
  }

  void Add(const Vector& vector, Rows rows, Groups groups) override {
    const auto& values = vector.values<T>();
    if constexpr (std::is_trivially_copyable_v<Fold> && sizeof(Fold) <= 64) {
      // A lone group's fold can stay in registers.
      if (folds_.size() == 1) {
        Fold fold = folds_[0];
        for (const uint16_t row : rows) {
          if (vector.valid()[row]) fold.Add(values[row]);
        }
        folds_[0] = fold;
        return;
      }
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!vector.valid()[rows[i]]) continue;
      Change(groups[i], [&](Fold& fold) { fold.Add(values[rows[i]]); });
    }
  }

  void Save(uint32_t group, std::string& out) const override {
    if constexpr (requires { blank_.Partial(); }) {
      AppendValue(out, folds_[group].Partial());
    } else {
      AppendValue(out, folds_[group].Result());
    }
  }

  void Merge(uint32_t group, const ValueView& partial) override {
    if (std::holds_alternative<Null>(partial)) return;
    Change(group, [&](Fold& fold) { fold.Merge(partial); });
  }

  void MergeEach(Groups groups, ByteReader partials) override {
    constexpr size_t kAhead = 12;
    for (size_t i = 0; i < groups.size(); ++i) {
      if (i + kAhead < groups.size()) __builtin_prefetch(&folds_[groups[i + kAhead]]);
      Folding::Merge(groups[i], ReadValue(partials));
    }
  }

  void Show(uint32_t group, const ValueView& value, [[maybe_unused]] uint64_t times) override {
    if constexpr (requires { &Fold::Show; }) {
      folds_[group].Show(PartialAs<T>(value), times);
    } else {
      Change(group, [&](Fold& fold) { fold.Add(PartialAs<T>(value)); });
    }
  }

  ValueView Result(uint32_t group) const override { return folds_[group].Result(); }
  size_t used_bytes() const override { return folds_.capacity() * sizeof(Fold) + heap_bytes_; }

 private:
  [[gnu::always_inline]] void Change(uint32_t group, auto change) {
    Fold& fold = folds_[group];
    if constexpr (requires { fold.heap_bytes(); }) heap_bytes_ -= fold.heap_bytes();
    change(fold);
    if constexpr (requires { fold.heap_bytes(); }) heap_bytes_ += fold.heap_bytes();
  }

  Fold blank_;
  std::vector<Fold> folds_;
  size_t heap_bytes_ = 0;
};

Decimal FractionOf(const pb::Aggregate& aggregate) {
  const std::optional<Decimal> fraction = Decimal::Parse(aggregate.fraction());
  if (!fraction || *fraction < Decimal{0} || *fraction > Decimal{1}) {
    Fail(Code::kInvalid, "a percentile takes a constant fraction from 0 to 1");
  }
  return *fraction;
}

template <class T>
std::unique_ptr<Accumulator> CreateAccumulator(const pb::Aggregate& aggregate) {
  const auto of = []<class Fold>(Fold blank) {
    return std::make_unique<Folding<T, Fold>>(std::move(blank));
  };
  using A = pb::Aggregate;
  const A::Function function = aggregate.function();
  if (function == A::COUNT) return of(Count<T>());
  if (function == A::MIN) return of(Extreme<T, false>());
  if (function == A::MAX) return of(Extreme<T, true>());
  if (function == A::APPROX_COUNT_DISTINCT) return of(Sketch());
  if constexpr (std::is_same_v<T, std::string_view>) {
    if (function == A::CENSUS) return of(CensusFold());
    if (function == A::PERCENTILE_DISC) return of(Percentile<T, false>{FractionOf(aggregate)});
  }
  if constexpr (std::is_same_v<T, Decimal> || std::is_same_v<T, double>) {
    if (function == A::SUM) return of(Sum<T>());
    if (function == A::VAR_POP) return of(Variance<T, false>());
    if (function == A::VAR_SAMP) return of(Variance<T, true>());
    if (function == A::PERCENTILE_DISC) return of(Percentile<T, false>{FractionOf(aggregate)});
    if (function == A::PERCENTILE_CONT) return of(Percentile<T, true>{FractionOf(aggregate)});
  }
  Fail(Code::kInvalid, "that aggregate takes only numbers");
}

}  // namespace

std::vector<std::unique_ptr<Accumulator>> CreateAccumulators(const pb::Query& query) {
  std::vector<std::unique_ptr<Accumulator>> accumulators;
  for (const pb::Aggregate& aggregate : query.aggregates()) {
    if (!aggregate.has_function()) Fail(Code::kUnsupported, "an aggregate is unknown");
    if (aggregate.argument() >= static_cast<uint32_t>(query.expressions_size())) {
      Fail(Code::kInvalid, "an aggregate has no argument");
    }
    const pb::Type type = query.expressions(static_cast<int>(aggregate.argument())).type();
    accumulators.push_back(
        WithType(type, [&]<class T>(T) { return CreateAccumulator<T>(aggregate); }));
  }
  return accumulators;
}

}  // namespace harrow::aggregate
