#include "arrow/column_builder.h"

#include "base/bytes.h"
#include "base/calendar.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "column/simd.h"
#include "column/wire_form.h"

namespace harrow::arrow {
namespace {

using ColumnType = ResultColumn::Type;

constexpr size_t kValidity = 0;
constexpr size_t kValues = 1;
constexpr size_t kText = 2;

}  // namespace

ColumnBuilder::ColumnBuilder(const ResultColumn& column)
    : column_(column),
      buffers_(column.type == ColumnType::kText || column.type == ColumnType::kBytes ? 3 : 2) {
  Clear();
}

void ColumnBuilder::Clear() {
  length_ = null_count_ = 0;
  for (Buffer& buffer : buffers_) buffer.used = 0;
  if (buffers_.size() > kText) *Extend<int32_t>(kValues, 1) = 0;
}

template <class T>
T* ColumnBuilder::Extend(size_t buffer, size_t count) {
  auto& [room, used] = buffers_[buffer];
  used += count * sizeof(T);
  if (room.size() < used) room.resize(used);
  return reinterpret_cast<T*>(room.data() + used) - count;
}

// Returns how many of them are false.
size_t ColumnBuilder::AppendBits(size_t buffer, const bool* bits, Rows rows) {
  const size_t more = (length_ + rows.size() + 7) / 8 - buffers_[buffer].used;
  std::fill_n(Extend<uint8_t>(buffer, more), more, 0);
  uint8_t* bitmap = buffers_[buffer].room.data();
  size_t set = 0;
  if (length_ % 8 == 0 && simd::Chosen().count_true(bits, EndOf(rows)) == EndOf(rows)) {
    set = rows.size() / 8 * 8;
    std::fill_n(bitmap + length_ / 8, set / 8, UINT8_MAX);
  }
  for (size_t i = set, at = length_ + set; i < rows.size(); ++i, ++at) {
    const unsigned bit = bits[rows[i]] ? 1 : 0;
    bitmap[at / 8] |= bit << (at % 8);
    set += bit;
  }
  return rows.size() - set;
}

void ColumnBuilder::AppendText(const Vector& vector, Rows rows) {
  const auto* values = vector.values<std::string_view>();
  const bool* valid = vector.valid();
  const size_t start = buffers_[kText].used;
  size_t end = start;
  auto* offset = Extend<int32_t>(kValues, rows.size());
  for (const uint16_t row : rows) {
    *offset++ = static_cast<int32_t>(end += valid[row] ? values[row].size() : 0);
  }
  if (end > INT32_MAX) {
    Fail(Code::kInvalid, "column {} has values too large for Arrow", Quote(column_.name));
  }

  // If none starts inside a character, they are all UTF-8 when they are so together.
  char* const first = Extend<char>(kText, end - start);
  JoinText(vector, rows, first);
  const std::string_view all(first, end - start);
  const auto starts_inside = [&](uint16_t row) {
    return valid[row] && !values[row].empty() && (values[row][0] & 0xC0) == 0x80;
  };
  if (column_.type == ColumnType::kBytes || IsAscii(all) ||
      (std::ranges::none_of(rows, starts_inside) && IsUtf8(all))) {
    return;
  }
  const auto bad =
      std::ranges::find_if(rows, [&](uint16_t row) { return valid[row] && !IsUtf8(values[row]); });
  Fail(Code::kInvalid,
       "column {} was taken for text from its first rows, but {} is not UTF-8; write "
       "CAST(... AS BYTES)",
       Quote(column_.name), Quote(values[*bad]));
}

Int128 ColumnBuilder::UnitsOf(const Decimal& number, Int128 least, Int128 greatest) const {
  const Decimal shortest = number.scale > column_.scale ? number.Normalized() : number;
  Int128 units = 0;
  if (shortest.scale <= column_.scale &&
      !__builtin_mul_overflow(shortest.units, PowerOfTen(column_.scale - shortest.scale), &units) &&
      least <= units && units <= greatest) {
    return units;
  }
  const int scale = std::max(shortest.scale, column_.scale);
  Fail(Code::kInvalid,
       "column {} was taken for {} from its other rows, but {} does not fit that; write CAST(... "
       "AS {})",
       Quote(column_.name),
       column_.type == ColumnType::kDecimal
           ? fmt::format("decimal({},{})", column_.precision, column_.scale)
           : "a 64-bit integer",
       number.ToString(),
       number.WholeDigits() + scale > Decimal::kMaxDigits
           ? "TEXT"
           : fmt::format("DECIMAL({},{})", Decimal::kMaxDigits, scale));
}

// Each is stored as a count of `unit`.
template <class T>
void ColumnBuilder::AppendNumbers(const Vector& vector, Rows rows, Int128 greatest, int64_t unit) {
  const bool* valid = vector.valid();
  T* out = Extend<T>(kValues, rows.size());
  const Narrow* narrow = vector.narrow();
  if (narrow != nullptr && narrow->scale == column_.scale &&
      narrow->bounds.magnitude() <= greatest && unit == 1) {
    for (const uint16_t row : rows) *out++ = valid[row] ? narrow->units[row] : 0;
    return;
  }
  const Int128 least = column_.type == ColumnType::kDecimal ? -greatest : -greatest - 1;
  const auto* wide = vector.values<Decimal>();
  for (const uint16_t row : rows) {
    *out++ = valid[row] ? static_cast<T>(UnitsOf(wide[row], least, greatest) / unit) : 0;
  }
}

void ColumnBuilder::Append(const Vector& vector, Rows rows) {
  const bool* valid = vector.valid();
  null_count_ += AppendBits(kValidity, valid, rows);
  if (vector.type() == pb::TEXT) {
    AppendText(vector, rows);
  } else if (vector.type() == pb::BOOLEAN) {
    PerRow<bool> truths{};
    for (const uint16_t row : rows) truths[row] = valid[row] && vector.values<bool>()[row];
    AppendBits(kValues, truths.data(), rows);
  } else if (vector.type() == pb::DOUBLE) {
    auto* out = Extend<double>(kValues, rows.size());
    const auto* reals = vector.values<double>();
    for (const uint16_t row : rows) *out++ = valid[row] ? reals[row] : 0;
  } else if (column_.type == ColumnType::kDecimal) {
    AppendNumbers<Int128>(vector, rows, PowerOfTen(column_.precision) - 1);
  } else if (column_.type == ColumnType::kDate) {
    AppendNumbers<int32_t>(vector, rows, INT64_MAX, kDay);
  } else {
    AppendNumbers<int64_t>(vector, rows, INT64_MAX);
  }
  length_ += rows.size();
}

size_t ColumnBuilder::used_bytes() const {
  size_t bytes = 0;
  for (const Buffer& buffer : buffers_) bytes += buffer.used;
  return bytes;
}

Array ColumnBuilder::array() const {
  Array array{null_count_};
  for (const auto& [room, used] : buffers_) array.buffers.emplace_back(room.data(), used);
  return array;
}

}  // namespace harrow::arrow
