#pragma once

#include <array>
#include <memory>
#include <span>
#include <variant>

#include "base/value.h"
#include "harrow.pb.h"

namespace harrow {

inline constexpr size_t kBatchRows = 512;

template <class T>
using PerRow = std::array<T, kBatchRows>;

// Positions in a batch, rising.
using Rows = std::span<const uint16_t>;

// Calls `work` with a default value of the C++ type that stands for `type`.
template <class Work>
decltype(auto) WithType(pb::Type type, Work work) {
  if (type == pb::TEXT) return work(std::string_view());
  if (type == pb::BOOLEAN) return work(bool{});
  if (type == pb::DECIMAL) return work(Decimal());
  return work(double{});
}

// One column of a batch. It does not own its text.
class Vector {
 public:
  explicit Vector(pb::Type type) : type_(type) {
    WithType(type, [&]<class T>(T) { values_ = std::make_unique<PerRow<T>>(); });
  }

  pb::Type type() const { return type_; }

  // False where the value is NULL.
  PerRow<bool>& valid() { return valid_; }
  const PerRow<bool>& valid() const { return valid_; }

  // Throws if the vector has another type, which only a malformed request can cause.
  template <class T>
  PerRow<T>& values() const {
    const auto* values = std::get_if<Owner<T>>(&values_);
    if (values == nullptr) FailType();
    return **values;
  }

  ValueView Get(size_t row) const {
    if (!valid_[row]) return Null{};
    return WithType(type_, [&]<class T>(T) { return ValueView(values<T>()[row]); });
  }

  void Set(size_t row, const ValueView& value) {
    valid_[row] = !std::holds_alternative<Null>(value);
    if (!valid_[row]) return;
    WithType(type_, [&]<class T>(T) {
      if (!std::holds_alternative<T>(value)) FailType();
      values<T>()[row] = std::get<T>(value);
    });
  }

 private:
  template <class T>
  using Owner = std::unique_ptr<PerRow<T>>;

  [[noreturn]] static void FailType() { Fail(Code::kInvalid, "the query's types do not agree"); }

  pb::Type type_;
  PerRow<bool> valid_{};
  std::variant<Owner<std::string_view>, Owner<bool>, Owner<Decimal>, Owner<double>> values_;
};

// 0, 1, ..., count - 1.
inline Rows FirstRows(size_t count) {
  static constexpr auto kAll = [] {
    PerRow<uint16_t> rows{};
    for (size_t i = 0; i < kBatchRows; ++i) rows[i] = static_cast<uint16_t>(i);
    return rows;
  }();
  return Rows(kAll).first(count);
}

}  // namespace harrow
