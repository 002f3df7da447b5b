#pragma once

#include "base/calendar.h"
#include "base/value.h"
#include "harrow/result.h"

namespace harrow::arrow {

// Owns a batch that QueryResult::Next() has given, and reads it a value at a time.
class BatchView {
 public:
  BatchView() = default;
  BatchView(const BatchView&) = delete;
  BatchView& operator=(const BatchView&) = delete;
  ~BatchView() { Release(); }

  // Returns false at the end.
  bool ReadFrom(QueryResult& result) {
    Release();
    columns_ = result.schema();
    return result.Next(&array_);
  }

  size_t size() const { return static_cast<size_t>(array_.length); }
  const std::vector<ResultColumn>& columns() const { return columns_; }

  // Dates and times are Decimals that count microseconds.
  ValueView At(size_t column, size_t row) const {
    using enum ResultColumn::Type;
    const void* const* buffers = array_.children[column]->buffers;
    if (!Bit(buffers[0], row)) return Null{};
    const ResultColumn::Type type = columns_[column].type;
    if (type == kBoolean) return Bit(buffers[1], row);
    if (type == kDouble) return Item<double>(buffers[1], row);
    if (type == kDecimal) return Decimal{Item<Int128>(buffers[1], row), columns_[column].scale};
    if (type == kDate) return Decimal{Item<int32_t>(buffers[1], row) * kDay};
    if (type != kText && type != kBytes) return Decimal{Item<int64_t>(buffers[1], row)};
    const auto start = Item<int32_t>(buffers[1], row);
    return std::string_view(static_cast<const char*>(buffers[2]) + start,
                            Item<int32_t>(buffers[1], row + 1) - start);
  }

 private:
  static bool Bit(const void* bits, size_t i) {
    return (static_cast<const uint8_t*>(bits)[i / 8] >> (i % 8) & 1) != 0;
  }

  template <class T>
  static T Item(const void* items, size_t i) {
    return LoadNative<T>(static_cast<const char*>(items) + i * sizeof(T));
  }

  void Release() {
    if (array_.release != nullptr) array_.release(&array_);
    array_ = {};
  }

  std::vector<ResultColumn> columns_;
  ArrowArray array_{};
};

}  // namespace harrow::arrow
