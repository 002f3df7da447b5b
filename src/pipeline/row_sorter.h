#pragma once

#include <span>
#include <vector>

#include "base/sort_key.h"
#include "base/sorter.h"
#include "column/vector.h"
#include "functions/census.h"

namespace harrow::pipeline {

// Sorts rows of vectors. A record's data is the row's values.
class RowSorter {
 public:
  struct Key {
    size_t column;
    SortOrder order;
    // Present for text with no type, of which the sorter then takes a census.
    std::optional<bool> numbers_by_value = {};
  };

  // If it is `stable`, equal rows stay in the order that they came.
  RowSorter(std::vector<Key> keys, bool stable, size_t memory_bytes, uint64_t wanted)
      : keys_(std::move(keys)),
        censuses_(keys_.size()),
        stable_(stable),
        sorter_(memory_bytes, wanted) {}

  // Keeps the first `kept` columns.
  void Add(std::span<const Vector* const> columns, size_t kept, Rows rows) {
    for (const uint16_t row : rows) {
      key_.clear();
      for (size_t i = 0; i < keys_.size(); ++i) AppendKey(i, columns[keys_[i].column]->Get(row));
      if (stable_) AppendSortKey(key_, Decimal{count_++});
      if (!sorter_.Wants(key_)) continue;
      data_.clear();
      for (const Vector* column : columns.first(kept)) AppendValue(data_, column->Get(row));
      sorter_.Add({key_, data_});
    }
  }

  // Stops when `visit` returns false.
  void ForEach(const std::function<bool(const Sorter::Record&)>& visit) {
    Sorter::Merge(std::array{&sorter_}, visit);
  }

  const Sorter& sorter() const { return sorter_; }

  // One for each key, of every row that was added, kept or not.
  const std::vector<functions::Census>& censuses() const { return censuses_; }

 private:
  void AppendKey(size_t i, const ValueView& value) {
    const auto* text = std::get_if<std::string_view>(&value);
    const std::optional<bool> by_value = text != nullptr ? keys_[i].numbers_by_value : std::nullopt;
    if (by_value.has_value()) censuses_[i].Add(*text);
    if (by_value == true) {
      AppendSortKey(key_, functions::NumbersFirstKey(*text), keys_[i].order);
    } else {
      AppendSortKey(key_, value, keys_[i].order);
    }
  }

  std::vector<Key> keys_;
  std::vector<functions::Census> censuses_;
  bool stable_;
  Sorter sorter_;
  uint64_t count_ = 0;
  std::string key_;
  std::string data_;
};

}  // namespace harrow::pipeline
