#include "aggregate/ranked_values.h"

#include <bit>

#include "aggregate/folds.h"
#include "aggregate/group_table.h"
#include "base/allowance.h"
#include "base/sort_key.h"
#include "column/wire_form.h"

namespace harrow::aggregate {
namespace {

constexpr char kCountRecord = 0;
constexpr char kValueRecord = 1;

// Turns the bits of a double into an integer that has its order, and back.
int64_t FlipNegative(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

}  // namespace

RankedValues::RankedValues(const pb::Query& query, const Grouping& grouping, MergeBudget& budget)
    : grouping_(grouping), budget_(budget), type_(grouping.types[grouping.keys.size() - 1]) {
  for (const int served : grouping.serves) {
    percentiles_.emplace_back(query.aggregates(served), type_);
  }
}

void RankedValues::Add(std::string_view batches) {
  std::vector<Vector> vectors = grouping_.MakeVectors();
  const auto keys = ColumnsOf(std::span(vectors).first(grouping_.keys.size() - 1));
  const Vector& values = vectors[keys.size()];
  const std::lock_guard lock(mutex_);
  for (ByteReader in(batches); !in.empty();) {
    const Rows rows = FirstRows(ReadBatch(in, vectors));
    const Narrow* times = vectors.back().narrow();
    if (times == nullptr || times->bounds.least < 1 || times->bounds.greatest > UINT32_MAX ||
        std::count(values.valid(), values.valid() + rows.size(), false) > 0) {
      FailState();
    }
    const Groups groups = keys_.value().Find(keys, rows);
    counts_.resize(keys_.value().size());
    for (const uint16_t row : rows) counts_[groups[row]] += times->units[row];
    if (!Hold(values, *times, groups)) {
      for (const uint16_t row : rows) Sort(groups[row], values.Get(row), times->units[row]);
    }
    // Finish() takes two more numbers for each group.
    const size_t bytes = keys_.value().used_bytes() + 3 * counts_.capacity() * sizeof(uint64_t) +
                         held_.size() * sizeof(Tally);
    if (!budget_.Resize(counted_bytes_, bytes)) Drain();
  }
}

// Raises the scale of what is held, unless that would overflow.
bool RankedValues::Rescale(int scale) {
  const Int128 factor = PowerOfTen(scale - scale_);
  if (magnitude_ > INT64_MAX / factor) return false;
  for (Tally& tally : held_) tally.number = static_cast<int64_t>(tally.number * factor);
  magnitude_ *= factor;
  scale_ = scale;
  return true;
}

bool RankedValues::Hold(const Vector& values, const Narrow& times, Groups groups) {
  const auto hold = [&](auto number_of) {
    // Memory that is not yet written costs nothing, so it grows in large steps and is seldom
    // copied.
    constexpr size_t kGrowth = 8;
    if (held_.capacity() - held_.size() < kBatchRows) {
      held_.reserve(kGrowth * (held_.size() + kBatchRows));
    }
    for (size_t row = 0; row < groups.size(); ++row) {
      held_.push_back({number_of(row), static_cast<uint32_t>(times.units[row]), groups[row]});
    }
    return true;
  };
  if (type_ == pb::DOUBLE) {
    return hold([reals = values.values<double>()](size_t row) {
      return FlipNegative(std::bit_cast<int64_t>(Canonical(reals[row])));
    });
  }
  if (type_ != pb::DECIMAL) return false;
  const Narrow* narrow = values.narrow();
  if (narrow != nullptr && narrow->scale == scale_) {
    magnitude_ = std::max(magnitude_, narrow->bounds.magnitude());
    return hold([units = narrow->units](size_t row) { return units[row]; });
  }
  const std::span wide(values.values<Decimal>(), groups.size());
  const int scale = std::ranges::max(wide, {}, &Decimal::scale).scale;
  if (scale > scale_ && !Rescale(scale)) return false;
  PerRow<int64_t> units;
  for (size_t row = 0; row < wide.size(); ++row) {
    if (__builtin_mul_overflow(wide[row].units, PowerOfTen(scale_ - wide[row].scale),
                               &units[row])) {
      return false;
    }
    magnitude_ = std::max(magnitude_, Bounds{units[row], units[row]}.magnitude());
  }
  return hold([&](size_t row) { return units[row]; });
}

ValueView RankedValues::ValueOf(int64_t number) const {
  if (type_ == pb::DOUBLE) return std::bit_cast<double>(FlipNegative(number));
  return Canonical(Decimal{number, scale_});
}

void RankedValues::Sort(uint32_t group, const ValueView& value, uint64_t times) {
  key_.clear();
  AppendSortKeys(key_, keys_.value().key(group));
  AppendSortKey(key_ += kValueRecord, value);
  data_.clear();
  AppendVLong(data_, static_cast<int64_t>(times));
  std::visit(
      [&]<class T>(const T& it) {
        if constexpr (!std::is_same_v<T, Null>) AppendValue(data_, Canonical(it));
      },
      value);
  sorter_.Add({key_, data_});
  any_sorted_ = true;
}

void RankedValues::Drain() {
  for (const Tally& it : std::exchange(held_, {})) Sort(it.group, ValueOf(it.number), it.times);
  for (uint32_t group = 0; group < counts_.size(); ++group) {
    key_.clear();
    AppendSortKeys(key_, keys_.value().key(group));
    data_.clear();
    AppendVLong(data_, static_cast<int64_t>(counts_[group]));
    sorter_.Add({key_ += kCountRecord, data_ += keys_.value().key(group)});
  }
  counts_ = LargeVector<uint64_t>();
  keys_.emplace();
  magnitude_ = 0;
  budget_.Resize(counted_bytes_, 0);
}

void RankedValues::FinishHeld(const Visit& visit) {
  const LargeVector<uint64_t> ends = PartByGroup(held_, counts_.size());
  std::vector<ValueView> results(percentiles_.size());
  for (uint32_t group = 0; group < ends.size(); ++group) {
    const std::span tallies =
        std::span(held_).first(ends[group]).subspan(group > 0 ? ends[group - 1] : 0);
    std::ranges::transform(percentiles_, results.begin(), [&](const Percentile& percentile) {
      const auto [low, high] = SelectRanks(tallies, percentile.Ranks(counts_[group]));
      return percentile.Result(counts_[group], ValueOf(low), ValueOf(high));
    });
    visit(keys_.value().key(group), results);
  }
}

void RankedValues::FinishSorted(const Visit& visit) {
  Drain();
  Sorter::Reader reader(std::array{&sorter_});
  std::vector<std::pair<uint64_t, uint64_t>> ranks(percentiles_.size());
  std::vector<std::pair<Value, Value>> found(percentiles_.size());
  std::vector<ValueView> results(percentiles_.size());
  for (const Sorter::Record* record = reader.Next(); record != nullptr;) {
    uint64_t count = 0;
    std::string key;
    for (key_ = record->key; record != nullptr && record->key == key_; record = reader.Next()) {
      ByteReader in(record->data);
      count += in.VLong();
      key = in.rest();
    }
    std::ranges::transform(percentiles_, ranks.begin(), [&](auto& it) { return it.Ranks(count); });
    for (uint64_t passed = 0; passed < count; record = reader.Next()) {
      if (record == nullptr) FailState();
      ByteReader in(record->data);
      const uint64_t first = std::exchange(passed, passed + in.VLong());
      const ValueView value = ReadValue(in);
      for (size_t i = 0; i < ranks.size(); ++i) {
        if (first <= ranks[i].first && ranks[i].first < passed) found[i].first = Own(value);
        if (first <= ranks[i].second && ranks[i].second < passed) found[i].second = Own(value);
      }
      if (first / kBatchRows != passed / kBatchRows) Allowance::CheckTime();
    }
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] = percentiles_[i].Result(count, View(found[i].first), View(found[i].second));
    }
    visit(key, results);
  }
}

void RankedValues::Finish(const Visit& visit) {
  any_sorted_ ? FinishSorted(visit) : FinishHeld(visit);
}

}  // namespace harrow::aggregate
