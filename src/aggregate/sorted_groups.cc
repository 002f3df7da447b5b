#include "aggregate/sorted_groups.h"

#include "aggregate/accumulator.h"

namespace harrow::aggregate {
namespace {

class GroupBatch {
 public:
  GroupBatch(const pb::Query& query, std::span<Vector> out)
      : query_(query), out_(out), accumulators_(CreateAccumulators(query)) {}

  bool full() const {
    constexpr size_t kMaxBytes = 256 << 10;
    return size_ == kBatchRows || size_ == query_.batch_rows() || bytes_ > kMaxBytes;
  }

  // Every record of the group follows its first.
  void Begin(ByteReader key) {
    for (int i = 0; i < query_.outputs_size(); ++i) {
      ValueView value = ReadValue(key);
      if (auto* text = std::get_if<std::string_view>(&value)) *text = text_.Copy(*text);
      out_[i].Set(size_, value);
    }
    ++size_;
    for (const auto& accumulator : accumulators_) accumulator->Resize(size_);
  }

  void Merge(ByteReader in) {
    bytes_ += in.remaining();
    SkipValues(in, query_.outputs_size());
    for (const auto& accumulator : accumulators_) accumulator->Merge(size_ - 1, ReadValue(in));
  }

  void Show(size_t aggregate, ByteReader in) {
    const auto times = static_cast<uint64_t>(in.VLong());
    accumulators_[aggregate]->Show(size_ - 1, ReadValue(in), times);
  }

  bool Pass(const std::function<bool(size_t)>& take) {
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      Vector& vector = out_[query_.outputs_size() + i];
      for (uint32_t row = 0; row < size_; ++row) vector.Set(row, accumulators_[i]->Result(row));
    }
    const bool more = take(std::exchange(size_, 0));
    for (const auto& accumulator : accumulators_) accumulator->Resize(0);
    text_.Clear();
    bytes_ = 0;
    return more;
  }

  bool empty() const { return size_ == 0; }

 private:
  const pb::Query& query_;
  std::span<Vector> out_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  uint32_t size_ = 0;
  size_t bytes_ = 0;
  Arena text_;
};

}  // namespace

void ReadSortedGroups(const pb::Query& query, std::span<Sorter* const> sorters,
                      std::span<Vector> out, const std::function<bool(size_t rows)>& take) {
  GroupBatch batch(query, out);
  std::string last_key;
  Sorter::Merge(sorters, [&](const Sorter::Record& record) {
    const bool repeated = record.key == last_key;
    last_key = record.key;
    ByteReader in(record.data);
    if (const int aggregate = static_cast<int>(in.Varint()) - 1; aggregate >= 0) {
      if (!repeated || !query.aggregates(aggregate).distinct()) batch.Show(aggregate, in);
      return true;
    }
    if (!repeated) {
      if (!batch.empty() && batch.full() && !batch.Pass(take)) return false;
      batch.Begin(in);
    }
    batch.Merge(in);
    return true;
  });
  if (!batch.empty()) batch.Pass(take);
}

}  // namespace harrow::aggregate
