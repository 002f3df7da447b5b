#include "full/lessons.h"

#include "base/escape.h"
#include "base/utf8.h"

namespace harrow::full {
namespace {

static_assert(kLaneRows == kBatchRows);

// The greatest magnitude that a lane's units may have.
Int128 MostUnits(const Shape& shape) {
  return shape.precision > 0 ? PowerOfTen(shape.precision) - 1 : INT64_MAX;
}

std::optional<Int128> UnitsAt(const Decimal& number, int scale, Int128 most) {
  const Decimal shortest = number.scale > scale ? number.Normalized() : number;
  Int128 units = 0;
  const bool fits =
      shortest.scale <= scale &&
      !__builtin_mul_overflow(shortest.units, PowerOfTen(scale - shortest.scale), &units);
  return fits && -most <= units && units <= most ? std::optional(units) : std::nullopt;
}

template <class T, class To>
void Gather(const T* values, Rows rows, std::vector<To>& to) {
  if (IsDense(rows)) {
    std::copy_n(values, rows.size(), to.begin());
    return;
  }
  for (size_t i = 0; i < rows.size(); ++i) to[i] = values[rows[i]];
}

}  // namespace

Lessons::Lesson Lessons::Find(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = lessons_.find(key);
  return found == lessons_.end() ? Lesson() : found->second;
}

// Another thread may have learnt the same a moment ago.
void Lessons::Learn(const std::string& key, const Lesson& more, const std::string& problem) {
  const std::lock_guard lock(mutex_);
  Lesson& known = lessons_[key];
  const Lesson both{std::max(known.scale, more.scale), known.wide || more.wide,
                    known.binary || more.binary, known.text || more.text};
  if (key == kFixedKey || (both == known && !again_)) Fail(Code::kInvalid, "{}", problem);
  known = both;
  again_ = true;
}

Typing Lessons::Guess(const ResultField& field, const sql::TextOrigin& origin, std::string key) {
  const Lesson lesson = Find(key);
  Shape shape{field.type == Type::kBytes ? Type::kText : field.type};
  if (shape.type == Type::kText) {
    shape.binary = lesson.binary || origin.bytes || field.type == Type::kBytes;
    const bool quoted = origin.kind == sql::TextOrigin::Kind::kQuoted;
    shape.origin = quoted ? Shape::Origin::kTyped : static_cast<Shape::Origin>(origin.kind);
    shape.in_key = origin.in_key;
  } else if (shape.type == Type::kExact) {
    if (!field.fixed && !field.whole) scales_may_grow_ = true;
    shape.scale = std::max(field.scale, lesson.scale);
    shape.precision = shape.scale > 0 ? kMostDigitsIn64Bits : 0;
    if (field.fixed) shape.precision = field.precision;
    if (lesson.wide || shape.scale > shape.precision) shape.precision = Decimal::kMaxDigits;
  }
  return {shape, std::move(key)};
}

bool Lessons::IsText(const std::string& key) const { return Find(key).text; }

void Lessons::LearnText(const std::string& key) {
  Learn(key, {.text = true}, "the values change between numbers and text; declare their column");
}

bool Lessons::Fit(const Vector& from, Rows rows, const std::string& key, Lane& to) {
  const bool* valid = from.valid();
  for (size_t i = 0; i < rows.size(); ++i) to.valid[i] = valid[rows[i]];
  if (from.type() != EngineType(to.shape.type)) {
    LearnText(key);
    return false;
  }
  if (from.type() == pb::DECIMAL) return FitNumbers(from, rows, key, to);
  if (from.type() == pb::DOUBLE) Gather(from.values<double>(), rows, to.reals);
  if (from.type() == pb::BOOLEAN) {
    const bool* truths = from.values<bool>();
    for (size_t i = 0; i < rows.size(); ++i) to.units[i] = to.valid[i] && truths[rows[i]] ? 1 : 0;
  }
  if (from.type() != pb::TEXT) return true;
  Gather(from.values<std::string_view>(), rows, to.texts);
  for (size_t i = 0; i < rows.size() && !to.shape.binary; ++i) {
    if (!to.valid[i] || IsAscii(to.texts[i]) || IsUtf8(to.texts[i])) continue;
    Learn(key, {.binary = true},
          fmt::format("{} is not UTF-8, where text is needed; write CAST(... AS BYTES)",
                      Quote(to.texts[i])));
    return false;
  }
  return true;
}

bool Lessons::FitNumbers(const Vector& from, Rows rows, const std::string& key, Lane& to) {
  const Shape& shape = to.shape;
  const Int128 most = MostUnits(shape);
  const Narrow* narrow = from.narrow();
  if (narrow != nullptr && narrow->scale == shape.scale && narrow->bounds.magnitude() <= most) {
    shape.wide() ? Gather(narrow->units, rows, to.wide_units)
                 : Gather(narrow->units, rows, to.units);
    return true;
  }
  const auto* numbers = from.values<Decimal>();
  const Decimal* misfit = nullptr;
  Lesson needed{shape.scale};
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!to.valid[i]) continue;
    // The times of an interval may have a fraction of a microsecond.
    const Decimal number =
        shape.type == Type::kExact ? numbers[rows[i]] : numbers[rows[i]].Rounded();
    // A scale that is only zeros is learnt too, so that 1.0 prints as it does alone.
    const bool finer =
        number.scale > shape.scale && number.scale > Find(key).scale && key != kFixedKey;
    const std::optional<Int128> units = finer ? std::nullopt : UnitsAt(number, shape.scale, most);
    if (units && shape.wide()) to.wide_units[i] = *units;
    if (units && !shape.wide()) to.units[i] = static_cast<int64_t>(*units);
    if (units) continue;
    misfit = &numbers[rows[i]];
    needed.scale = std::max(needed.scale, number.scale);
    needed.wide = needed.wide || number.WholeDigits() + needed.scale > kMostDigitsIn64Bits;
  }
  if (misfit == nullptr) return true;
  Learn(key, needed,
        fmt::format(
            "{} does not fit the type that its column has in this statement, which is "
            "decimal({},{}); write CAST(... AS DOUBLE), or CAST(... AS DECIMAL(38, places)){}",
            misfit->ToString(), shape.precision > 0 ? shape.precision : kMostDigitsIn64Bits,
            shape.scale, key == kFixedKey ? " in the first part of the recursive query" : ""));
  return false;
}

ValueView ValueAt(const Lane& lane, size_t row) {
  const Shape& shape = lane.shape;
  if (!lane.valid[row]) return Null{};
  if (shape.type == Type::kText) return lane.texts[row];
  if (shape.type == Type::kReal) return lane.reals[row];
  if (shape.type == Type::kBoolean) return lane.units[row] != 0;
  return Decimal{shape.wide() ? lane.wide_units[row] : lane.units[row], shape.scale};
}

void ToVector(const Lane& from, size_t rows, Vector& to) {
  const auto fill = [&](auto slots, const auto& values) {
    std::copy_n(from.valid.begin(), rows, slots.valid);
    std::copy_n(values.begin(), rows, slots.values);
  };
  if (to.type() == pb::TEXT) return fill(to.Write<std::string_view>(), from.texts);
  if (to.type() == pb::DOUBLE) return fill(to.Write<double>(), from.reals);
  if (to.type() == pb::BOOLEAN) return fill(to.Write<bool>(), from.units);
  if (from.shape.wide()) {
    const Slots<Decimal> slots = to.Write<Decimal>();
    std::copy_n(from.valid.begin(), rows, slots.valid);
    for (size_t i = 0; i < rows; ++i) slots.values[i] = {from.wide_units[i], from.shape.scale};
    return to.TryNarrow(FirstRows(rows));
  }
  fill(to.WriteNarrow(), from.units);
  Bounds bounds;
  for (size_t i = 0; i < rows; ++i) bounds.Add(from.valid[i] ? from.units[i] : 0);
  to.SetScale(from.shape.scale, bounds);
}

}  // namespace harrow::full
