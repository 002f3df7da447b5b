#pragma once

#include <vector>

#include "column/vector.h"
#include "harrow/result.h"

namespace harrow::arrow {

// One column of a record batch, in Arrow's layout.
struct Array {
  size_t null_count = 0;
  // The validity bitmap; then the values, or else offsets and the bytes that they point at.
  std::vector<std::span<const uint8_t>> buffers;
};

// Gathers the rows of vectors in one Array after another, all in the same memory.
class ColumnBuilder {
 public:
  // The column must outlive it.
  explicit ColumnBuilder(const ResultColumn& column);

  // Starts the next array.
  void Clear();

  // Throws kInvalid on a value that the column's type cannot hold as it is.
  void Append(const Vector& vector, Rows rows);

  size_t used_bytes() const;
  // Valid until it is changed.
  Array array() const;

 private:
  struct Buffer {
    std::vector<uint8_t> room;  // It never shrinks, so that it is not zeroed again.
    size_t used = 0;
  };

  template <class T>
  T* Extend(size_t buffer, size_t count);
  size_t AppendBits(size_t buffer, const bool* bits, Rows rows);
  void AppendText(const Vector& vector, Rows rows);
  template <class T>
  void AppendNumbers(const Vector& vector, Rows rows, Int128 greatest, int64_t unit = 1);
  Int128 UnitsOf(const Decimal& number, Int128 least, Int128 greatest) const;

  const ResultColumn& column_;
  size_t length_ = 0;
  size_t null_count_ = 0;
  std::vector<Buffer> buffers_;
};

}  // namespace harrow::arrow
