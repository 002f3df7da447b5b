#include "aggregate/accumulator.h"

#include "aggregate/folds.h"
#include "aggregate/moments.h"
#include "aggregate/sketch.h"
#include "base/large_vector.h"
#include "column/simd.h"

namespace harrow::aggregate {
namespace {

bool IsDense(Rows rows) { return EndOf(rows) == rows.size(); }

// Gives `work` a function from a row to its value.
template <class T>
[[gnu::always_inline]] inline void WithValues(const Vector& vector, auto work) {
  if constexpr (std::is_same_v<T, Decimal>) {
    if (const Narrow* narrow = vector.narrow()) {
      return work([it = *narrow](uint16_t row) { return Decimal{it.units[row], it.scale}; });
    }
  }
  work([values = vector.values<T>()](uint16_t row) { return values[row]; });
}

class Counter : public Accumulator {
 public:
  pb::Type state_type() const override { return pb::DECIMAL; }
  void Resize(size_t count) override { counts_.resize(count); }

  void Add(Columns arguments, Rows rows, Groups groups) override {
    const bool* valid = arguments[0]->valid();
    int64_t* counts = counts_.data();
    if (counts_.size() == 1 && IsDense(rows)) {
      counts[0] += static_cast<int64_t>(simd::Chosen().count_true(valid, rows.size()));
      return;
    }
    for (size_t i = 0; i < rows.size(); ++i) counts[groups[i]] += valid[rows[i]] ? 1 : 0;
  }

  void Merge(const Vector& states, Rows rows, Groups groups) override {
    const Narrow* narrow = states.narrow();
    if (narrow == nullptr || narrow->bounds.magnitude() > Int128{1} << 48) FailState();
    const bool* valid = states.valid();
    for (size_t i = 0; i < rows.size(); ++i) {
      counts_[groups[i]] += valid[rows[i]] ? narrow->units[rows[i]] : 0;
    }
  }

  void Save(uint32_t first, size_t count, Vector& out, Arena&) const override {
    const Slots<int64_t> slots = out.WriteNarrow();
    Bounds bounds;
    for (size_t i = 0; i < count; ++i) bounds.Add(slots.values[i] = counts_[first + i]);
    std::fill_n(slots.valid, count, true);
    out.SetScale(0, bounds);
  }

  void Finish(uint32_t first, size_t count, Vector& out, Arena& text) const override {
    Save(first, count, out, text);
  }

  size_t used_bytes() const override { return counts_.capacity() * sizeof(int64_t); }

 private:
  LargeVector<int64_t> counts_;
};

// Keeps a fold for each group.
template <class T, class Fold>
class Folding : public Accumulator {
 public:
  explicit Folding(pb::Type type) : type_(type) {}

  pb::Type state_type() const override { return kSerialized ? pb::TEXT : type_; }

  void Resize(size_t count) override {
    if (count == 0) heap_bytes_ = 0;
    folds_.resize(count);
  }

  void Add(Columns arguments, Rows rows, Groups groups) override {
    if constexpr (requires(Fold fold, T value) { fold.Add(value, value); }) {
      AddPairs(*arguments[0], *arguments[1], rows, groups);
    } else if (!SumAtOnce(*arguments[0], rows)) {
      const bool* valid = arguments[0]->valid();
      WithValues<T>(*arguments[0], [&](auto value_of) {
        for (size_t i = 0; i < rows.size(); ++i) {
          if (valid[rows[i]]) Change(groups[i], [&](Fold& fold) { fold.Add(value_of(rows[i])); });
        }
      });
    }
  }

  void Merge(const Vector& states, Rows rows, Groups groups) override {
    if constexpr (kSerialized) {
      const auto* bytes = states.values<std::string_view>();
      for (size_t i = 0; i < rows.size(); ++i) {
        if (!states.valid()[rows[i]]) continue;
        Change(groups[i], [&](Fold& fold) { fold.Merge(bytes[rows[i]]); });
      }
    } else {
      Add(std::array{&states}, rows, groups);
    }
  }

  void Save(uint32_t first, size_t count, Vector& out, Arena& text) const override {
    if constexpr (kSerialized) {
      Fill(first, count, out, text, [](const Fold& it) { return std::optional(it.Serialize()); });
    } else {
      Finish(first, count, out, text);
    }
  }

  void Finish(uint32_t first, size_t count, Vector& out, Arena& text) const override {
    Fill(first, count, out, text, [](const Fold& fold) { return fold.Result(); });
  }

  size_t used_bytes() const override { return folds_.capacity() * sizeof(Fold) + heap_bytes_; }

 private:
  static constexpr bool kSerialized = requires(const Fold& fold) { fold.Serialize(); };

  [[gnu::always_inline]] void Change(uint32_t group, auto change) {
    Fold& fold = folds_[group];
    if constexpr (requires { fold.heap_bytes(); }) heap_bytes_ -= fold.heap_bytes();
    change(fold);
    if constexpr (requires { fold.heap_bytes(); }) heap_bytes_ += fold.heap_bytes();
  }

  void AddPairs(const Vector& a, const Vector& b, Rows rows, Groups groups) {
    const T* first = a.values<T>();
    const T* second = b.values<T>();
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint16_t row = rows[i];
      if (a.valid()[row] && b.valid()[row]) folds_[groups[i]].Add(first[row], second[row]);
    }
  }

  // Adds a whole batch to a lone exact sum, if its total is sure to fit 64 bits.
  bool SumAtOnce([[maybe_unused]] const Vector& vector, [[maybe_unused]] Rows rows) {
    if constexpr (std::is_same_v<Fold, Sum<Decimal>>) {
      const Narrow* narrow = vector.narrow();
      if (folds_.size() == 1 && narrow != nullptr && !rows.empty() && IsDense(rows) &&
          narrow->bounds.magnitude() * kBatchRows <= INT64_MAX &&
          simd::Chosen().count_true(vector.valid(), rows.size()) == rows.size()) {
        folds_[0].Add({simd::Chosen().sum(narrow->units, rows.size()), narrow->scale});
        return true;
      }
    }
    return false;
  }

  void Fill(uint32_t first, size_t count, Vector& out, Arena& text, auto value_of) const {
    using Made = typename decltype(value_of(folds_[0]))::value_type;
    constexpr bool kOwnsText = std::is_same_v<Made, std::string>;
    const auto slots = out.Write<std::conditional_t<kOwnsText, std::string_view, Made>>();
    for (size_t i = 0; i < count; ++i) {
      const std::optional<Made> value = value_of(folds_[first + i]);
      slots.valid[i] = value.has_value();
      if (!value) continue;
      if constexpr (kOwnsText) {
        slots.values[i] = text.Copy(*value);
      } else {
        slots.values[i] = *value;
      }
    }
    out.TryNarrow(FirstRows(count));
  }

  pb::Type type_;
  LargeVector<Fold> folds_;
  size_t heap_bytes_ = 0;
};

template <class T>
std::unique_ptr<Accumulator> CreateFolding(pb::Aggregate::Function function, pb::Type type) {
  const auto of = [type]<class Fold>(const Fold&) {
    return std::make_unique<Folding<T, Fold>>(type);
  };
  using A = pb::Aggregate;
  if (function == A::MIN) return of(Extreme<T, false>());
  if (function == A::MAX) return of(Extreme<T, true>());
  if (function == A::APPROX_COUNT_DISTINCT) return of(Sketch());
  if constexpr (std::is_same_v<T, std::string_view>) {
    if (function == A::CENSUS) return of(CensusFold());
  }
  if constexpr (std::is_same_v<T, Decimal> || std::is_same_v<T, double>) {
    if (function == A::SUM) return of(Sum<T>());
    if (function == A::VAR_POP) return of(Variance<A::VAR_POP>());
    if (function == A::VAR_SAMP) return of(Variance<A::VAR_SAMP>());
    if (function == A::COVAR_POP) return of(Covariance<A::COVAR_POP>());
    if (function == A::COVAR_SAMP) return of(Covariance<A::COVAR_SAMP>());
    if (function == A::CORR) return of(Covariance<A::CORR>());
  }
  Fail(Code::kInvalid, "that aggregate takes only numbers");
}

}  // namespace

std::unique_ptr<Accumulator> CreateAccumulator(pb::Aggregate::Function function, pb::Type type) {
  if (function == pb::Aggregate::COUNT) return std::make_unique<Counter>();
  return WithType(type, [&]<class T>(T) { return CreateFolding<T>(function, type); });
}

}  // namespace harrow::aggregate
