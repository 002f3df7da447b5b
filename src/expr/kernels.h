// Operations on whole vectors. Each sets `out` at `rows`. NULL in gives NULL out, but for IS_NULL.
#pragma once

#include "column/key_table.h"
#include "column/vector.h"

namespace harrow::expr {

// NOT and IS_NULL.
void ApplyUnary(pb::Expression::Op op, const Vector& in, Rows rows, Vector& out);

// Comparisons and arithmetic, on two vectors of one type. Division by zero gives NULL.
void ApplyBinary(pb::Expression::Op op, const Vector& a, const Vector& b, Rows rows, Vector& out);

// Leaves the other rows of `out` as they are, if it is flat and wide.
void Copy(const Vector& in, Rows rows, Vector& out);

// The right side of IN.
class ValueSet {
 public:
  explicit ValueSet(std::string_view values);
  void Test(const Vector& in, Rows rows, Vector& out) const;

 private:
  KeyTable members_;
  bool has_null_ = false;
};

}  // namespace harrow::expr
