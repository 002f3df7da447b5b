#pragma once

#include <string>
#include <vector>

#include "aggregate/accumulator.h"
#include "aggregate/folds.h"
#include "column/key_table.h"
#include "column/row_encoder.h"

namespace harrow::aggregate {

// Each group's different values, and how often each has come.
class ValueBag {
 public:
  void Add(const Vector& vector, Rows rows, Groups groups) {
    const auto values = encoder_.Encode(std::array{&vector}, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (vector.valid()[rows[i]]) Add(groups[i], values[i], 1);
    }
  }

  // Calls `visit` with a group, an encoded value and a count.
  void ForEach(auto visit) const {
    for (uint32_t i = 0; i < pairs_.size(); ++i) {
      ByteReader in(pairs_.key(i));
      const auto group = in.Native<uint32_t>();
      visit(group, in.rest(), times_[i]);
    }
  }

  void Save(pb::State& state) const {
    ForEach([&](uint32_t group, std::string_view value, uint64_t times) {
      state.add_groups(group);
      state.mutable_listed()->append(value);
      state.add_times(times);
    });
  }

  // `groups` maps the page's groups to these.
  void Merge(const pb::State& state, Groups groups) {
    if (state.times_size() != state.groups_size()) FailState();
    ByteReader in(state.listed());
    for (int i = 0; i < state.groups_size(); ++i) {
      if (state.groups(i) >= groups.size()) FailState();
      Add(groups[state.groups(i)], SkipValues(in, 1), state.times(i));
    }
  }

  size_t used_bytes() const { return pairs_.used_bytes() + times_.capacity() * sizeof(uint64_t); }

 private:
  void Add(uint32_t group, std::string_view value, uint64_t times) {
    pair_.resize(sizeof group + value.size());
    CopyBytes(StoreNative(pair_.data(), group), value);
    const uint32_t number = pairs_.Add(pair_);
    if (number == times_.size()) times_.push_back(0);
    times_[number] += times;
  }

  RowEncoder encoder_{RowEncoder::Form::kKey};
  KeyTable pairs_;  // A u32 group, then a value.
  std::vector<uint64_t> times_;
  std::string pair_;
};

}  // namespace harrow::aggregate
