#include "aggregate/group_reader.h"

namespace harrow::aggregate {
namespace {

class TableReader : public BatchReader {
 public:
  explicit TableReader(std::vector<const GroupTable*> tables) : tables_(std::move(tables)) {}

  size_t Read(std::span<Vector> out) override {
    for (; !tables_.empty(); tables_.pop_back(), next_ = 0) {
      const size_t count = tables_.back()->Read(next_, true, out, text_);
      next_ += count;
      if (count > 0) return count;
    }
    return 0;
  }

 private:
  std::vector<const GroupTable*> tables_;
  uint32_t next_ = 0;  // In the last.
  Arena text_;
};

class SortedReader : public BatchReader {
 public:
  SortedReader(const Grouping& grouping, std::span<Sorter* const> sorters)
      : grouping_(grouping), records_(sorters), next_(records_.Next()) {}

  size_t Read(std::span<Vector> out) override {
    for (const auto& accumulator : accumulators_) accumulator->Resize(0);
    text_.Clear();
    PerRow<std::string_view> keys;
    size_t count = 0;
    for (size_t bytes = 0; next_ != nullptr; next_ = records_.Next()) {
      ByteReader in(next_->data);
      const std::string_view key = SkipValues(in, static_cast<int>(grouping_.keys.size()));
      if (count == 0 || key != keys[count - 1]) {
        if (count == grouping_.batch_rows || bytes > kMaxBytes) break;
        keys[count++] = text_.Copy(key);
      }
      bytes += next_->data.size();
      groups_[held_count_] = count - 1;
      held_[held_count_++] = held_text_.Copy(in.rest());
      if (held_count_ == kBatchRows || held_text_.used_bytes() > kMaxBytes) MergeHeld(count);
    }
    MergeHeld(count);
    DecodeRows(std::span(keys).first(count), out.first(grouping_.keys.size()));
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      accumulators_[i]->Finish(0, count, out[grouping_.keys.size() + i], text_);
    }
    return count;
  }

 private:
  static constexpr size_t kMaxBytes = 256 << 10;

  void MergeHeld(size_t groups) {
    const std::span<Vector> states = std::span(vectors_).subspan(grouping_.keys.size());
    DecodeRows(std::span(held_).first(held_count_), states);
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      accumulators_[i]->Resize(groups);
      accumulators_[i]->Merge(states[i], FirstRows(held_count_), groups_);
    }
    held_count_ = 0;
    held_text_.Clear();
  }

  const Grouping& grouping_;
  Sorter::Reader records_;
  const Sorter::Record* next_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_ = grouping_.MakeAccumulators();
  Arena text_;

  // The states of records that are yet to be merged, and their groups.
  PerRow<std::string_view> held_;
  PerRow<uint32_t> groups_{};
  size_t held_count_ = 0;
  Arena held_text_;
  std::vector<Vector> vectors_ = grouping_.MakeVectors();
};

}  // namespace

std::unique_ptr<BatchReader> ReadTables(std::vector<const GroupTable*> tables) {
  return std::make_unique<TableReader>(std::move(tables));
}

std::unique_ptr<BatchReader> ReadSorters(const Grouping& grouping,
                                         std::span<Sorter* const> sorters) {
  return std::make_unique<SortedReader>(grouping, sorters);
}

}  // namespace harrow::aggregate
