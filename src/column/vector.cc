#include "column/vector.h"

namespace harrow {

Vector::Vector(pb::Type type) : type_(type) {
  WithType(type, [&]<class T>(T) { values_ = Owner<T>(); });
}

void Vector::Reset() {
  constant_ = false;
  dictionary_.reset();
  borrowed_ = nullptr;
  expanded_ = wide_ = true;
  narrow_.reset();
}

int64_t* Vector::Units() const {
  if (type_ != pb::DECIMAL) FailType();
  if (!units_) units_ = std::make_unique<PerRow<int64_t>>();
  return units_->data();
}

void Vector::Expand() const {
  expanded_ = true;
  const auto gather = [codes = dictionary_.value().codes](const auto* from, auto* to) {
    for (size_t row = 0; row < kBatchRows; ++row) to[row] = from[codes[row]];
  };
  const Vector& entries = *dictionary_.value().entries;
  gather(entries.valid(), valid_->data());
  if (const Narrow* numbers = entries.narrow()) {
    gather(numbers->units, Units());
    narrow_ = {Units(), numbers->scale, numbers->bounds};
    wide_ = false;
  } else {
    WithType(type_, [&]<class T>(T) { gather(entries.values<T>(), Storage<T>()); });
  }
}

void Vector::Widen() const {
  auto* wide = Storage<Decimal>();
  const Narrow& numbers = narrow_.value();
  for (size_t row = 0; row < kBatchRows; ++row) wide[row] = {numbers.units[row], numbers.scale};
  wide_ = true;
}

ValueView Vector::Get(size_t row) const {
  if (!valid()[row]) return Null{};
  if (const Narrow* numbers = narrow()) return Decimal{numbers->units[row], numbers->scale};
  return WithType(type_, [&]<class T>(T) { return ValueView(values<T>()[row]); });
}

Slots<int64_t> Vector::WriteNarrow() {
  Reset();
  return {Units(), valid_->data()};
}

void Vector::SetScale(int scale, Bounds bounds) {
  narrow_ = {Units(), scale, bounds.least <= bounds.greatest ? bounds : Bounds{0, 0}};
  wide_ = false;
}

void Vector::TryNarrow(Rows rows) {
  if (type_ != pb::DECIMAL || narrow() != nullptr) return;
  const Decimal* wide = values<Decimal>();
  const bool* valid = valid_->data();
  int64_t* units = Units();
  Bounds bounds;
  int scale = -1;
  for (const uint16_t row : rows) {
    if (!valid[row]) continue;
    if (scale < 0) scale = wide[row].scale;
    units[row] = static_cast<int64_t>(wide[row].units);
    if (wide[row].scale != scale || units[row] != wide[row].units) return;
    bounds.Add(units[row]);
  }
  SetScale(std::max(scale, 0), bounds);
  wide_ = true;
}

void Vector::Set(size_t row, const ValueView& value) {
  WithType(type_, [&]<class T>(T) {
    if (borrowed_ != nullptr) FailType();
    values<T>();  // Converts the other rows.
    const Slots<T> slots = Write<T>();
    slots.valid[row] = !std::holds_alternative<Null>(value);
    if (!slots.valid[row]) return;
    if (!std::holds_alternative<T>(value)) FailType();
    slots.values[row] = std::get<T>(value);
  });
}

void Vector::Fill(const ValueView& value) {
  Set(0, value);
  valid_->fill((*valid_)[0]);
  TryNarrow(FirstRows(1));
  if (narrow_) {
    units_->fill((*units_)[0]);
    wide_ = false;
  } else {
    WithType(type_,
             [&]<class T>(T) { std::fill_n(Storage<T>() + 1, kBatchRows - 1, *Storage<T>()); });
  }
  constant_ = true;
}

void Vector::SetDictionary(const Dictionary& dictionary, const Vector* flat) {
  Reset();
  dictionary_ = dictionary;
  borrowed_ = flat;
  expanded_ = flat != nullptr;
}

}  // namespace harrow
