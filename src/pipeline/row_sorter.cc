#include "pipeline/row_sorter.h"

#include "column/row_encoder.h"

namespace harrow::pipeline {

void RowSorter::AppendKey(size_t i, const ValueView& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  if (text != nullptr && keys_[i].numbers_by_value == true) {
    AppendSortKey(key_, functions::NumbersFirstKey(*text), keys_[i].order);
  } else {
    AppendSortKey(key_, value, keys_[i].order);
  }
}

bool RowSorter::IsLate(const Narrow& first_key, int64_t units) const {
  return cutoff_ && cutoff_->scale == first_key.scale &&
         (keys_[0].order.descending ? units <= cutoff_->units : units >= cutoff_->units);
}

void RowSorter::Add(Columns columns, size_t kept, Rows rows) {
  for (size_t i = 0; i < keys_.size(); ++i) {
    const Vector& column = *columns[keys_[i].column];
    if (!keys_[i].numbers_by_value.has_value() || column.type() != pb::TEXT) continue;
    for (const uint16_t row : rows) {
      if (column.valid()[row]) censuses_[i].Add(column.values<std::string_view>()[row]);
    }
  }
  // Under a LIMIT, the first key alone turns most rows away.
  const Vector& first = *columns[keys_[0].column];
  const Narrow* narrow = first.narrow();
  const bool* valid = first.valid();
  for (const uint16_t row : rows) {
    const bool number = narrow != nullptr && valid[row];
    if (number && IsLate(*narrow, narrow->units[row])) continue;
    key_.clear();
    AppendKey(0, first.Get(row));
    if (!sorter_.Wants(key_)) {
      if (number) cutoff_ = {narrow->units[row], narrow->scale};
      continue;
    }
    for (size_t i = 1; i < keys_.size(); ++i) AppendKey(i, columns[keys_[i].column]->Get(row));
    if (stable_) AppendSortKey(key_, Decimal{count_++});
    if (!sorter_.Wants(key_)) continue;
    data_.clear();
    for (const Vector* column : columns.first(kept)) AppendValue(data_, column->Get(row));
    sorter_.Add({key_, data_});
  }
}

size_t RowSorter::Reader::Read(uint64_t wanted, std::span<Vector> out) {
  constexpr size_t kMaxBytes = 64 << 10;
  text_.Clear();
  PerRow<std::string_view> rows;
  size_t count = 0;
  while (count < std::min<uint64_t>(wanted, kBatchRows) && text_.used_bytes() < kMaxBytes) {
    const Sorter::Record* record = records_.Next();
    if (record == nullptr) break;
    if (last_key_ == record->key) continue;
    if (!all_differ_) last_key_ = record->key;
    rows[count++] = text_.Copy(record->data);
  }
  DecodeRows(std::span(rows).first(count), out);
  return count;
}

}  // namespace harrow::pipeline
