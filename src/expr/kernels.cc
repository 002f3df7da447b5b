#include "expr/kernels.h"

#include <cmath>
#include <functional>

#include "column/simd.h"
#include "expr/narrow_kernels.h"

namespace harrow::expr {
namespace {

template <class In, class Work>
void Map(const Vector& in, Rows rows, Vector& out, Work work) {
  const In* values = in.values<In>();
  const bool* valid = in.valid();
  const auto results = out.Write<std::invoke_result_t<Work, In>>();
  for (const uint16_t row : rows) {
    results.valid[row] = valid[row];
    if (valid[row]) results.values[row] = work(values[row]);
  }
}

enum class Divides { kNo, kYes };

template <class In, Divides kDivides = Divides::kNo, class Work>
void Zip(const Vector& a, const Vector& b, Rows rows, Vector& out, Work work) {
  const In* left = a.values<In>();
  const In* right = b.values<In>();
  const auto results = out.Write<std::invoke_result_t<Work, In, In>>();
  simd::Chosen().both(a.valid(), b.valid(), EndOf(rows), results.valid);
  for (const uint16_t row : rows) {
    if (kDivides == Divides::kYes && right[row] == In{}) results.valid[row] = false;
    if (results.valid[row]) results.values[row] = work(left[row], right[row]);
  }
}

template <class T>
void Calculate(pb::Expression::Op op, const Vector& a, const Vector& b, Rows rows, Vector& out) {
  if (op == pb::Expression::ADD) return Zip<T>(a, b, rows, out, std::plus());
  if (op == pb::Expression::SUBTRACT) return Zip<T>(a, b, rows, out, std::minus());
  if (op == pb::Expression::MULTIPLY) return Zip<T>(a, b, rows, out, std::multiplies());
  if (op == pb::Expression::DIVIDE) return Zip<T, Divides::kYes>(a, b, rows, out, std::divides());
  Zip<T, Divides::kYes>(a, b, rows, out, [](const T& x, const T& y) {
    if constexpr (std::is_same_v<T, double>) {
      return std::fmod(x, y);
    } else {
      return x % y;
    }
  });
}

template <class T>
bool Equal(const T& a, const T& b) {
  return Order(a, b) == 0;
}
bool Equal(std::string_view a, std::string_view b) { return SameBytes(a, b); }

template <class T>
void Compare(pb::Expression::Op op, const Vector& a, const Vector& b, Rows rows, Vector& out) {
  if (op == pb::Expression::EQUAL) {
    Zip<T>(a, b, rows, out, [](const T& x, const T& y) { return Equal(x, y); });
  } else if (op == pb::Expression::LESS) {
    Zip<T>(a, b, rows, out, [](const T& x, const T& y) { return Order(x, y) < 0; });
  } else {
    Zip<T>(a, b, rows, out, [](const T& x, const T& y) { return Order(x, y) <= 0; });
  }
}

// What a ValueSet keeps for a value: text as it is, anything else encoded in `room`.
using MemberRoom = std::array<char, kMaxValueOverhead>;

std::string_view Member(std::string_view text, MemberRoom&) { return text; }

template <class T>
std::string_view Member(const T& value, MemberRoom& room) {
  return {room.data(), PutValue(room.data(), Canonical(value))};
}

}  // namespace

void ApplyUnary(pb::Expression::Op op, const Vector& in, Rows rows, Vector& out) {
  if (op == pb::Expression::NOT) return Map<bool>(in, rows, out, std::logical_not());
  const bool* valid = in.valid();
  const Slots<bool> is_null = out.Write<bool>();
  for (const uint16_t row : rows) {
    is_null.valid[row] = true;
    is_null.values[row] = !valid[row];
  }
}

void ApplyBinary(pb::Expression::Op op, const Vector& a, const Vector& b, Rows rows, Vector& out) {
  if (ApplyNarrow(op, a, b, rows, out)) return;
  if (out.type() == pb::BOOLEAN) {
    WithType(a.type(), [&]<class T>(T) { Compare<T>(op, a, b, rows, out); });
  } else if (a.type() == pb::DOUBLE) {
    Calculate<double>(op, a, b, rows, out);
  } else {
    Calculate<Decimal>(op, a, b, rows, out);
    out.TryNarrow(rows);
  }
}

void Copy(const Vector& in, Rows rows, Vector& out) {
  WithType(in.type(), [&]<class T>(T) { Map<T>(in, rows, out, [](const T& it) { return it; }); });
}

ValueSet::ValueSet(std::string_view values) {
  for (ByteReader in(values); !in.empty();) {
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, Null>) {
            has_null_ = true;
          } else {
            MemberRoom room;
            members_.Add(Member(value, room));
          }
        },
        ReadValue(in));
  }
}

void ValueSet::Test(const Vector& in, Rows rows, Vector& out) const {
  if (in.type() == pb::TEXT) {
    const Slots<bool> results = out.Write<bool>();
    std::copy_n(in.valid(), EndOf(rows), results.valid);
    members_.FindEach(in.values<std::string_view>(), in.valid(), rows,
                      [=](size_t i, uint32_t found) { results.values[rows[i]] = found != 0; });
  } else {
    WithType(in.type(), [&]<class T>(T) {
      Map<T>(in, rows, out, [&](const T& value) {
        MemberRoom room;
        return members_.Contains(Member(value, room));
      });
    });
  }
  if (!has_null_) return;
  // A NULL in the list might be anything, so a miss is unknown.
  const Slots<bool> results = out.Write<bool>();
  simd::Chosen().both(results.valid, results.values, EndOf(rows), results.valid);
}

}  // namespace harrow::expr
