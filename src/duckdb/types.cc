#include "duckdb/types.h"

#include <charconv>
#include <duckdb/function/cast/cast_function_set.hpp>

#include "base/calendar.h"

namespace harrow::duck {
namespace {

struct TextAlias {
  const char* name;
  Shape::Origin origin;
  bool in_key;
};

constexpr std::array<TextAlias, 4> kAliases = {{{"untyped", Shape::Origin::kUntyped, false},
                                                {"untyped_key", Shape::Origin::kUntyped, true},
                                                {"rowkey", Shape::Origin::kRowKey, true},
                                                {"key_text", Shape::Origin::kTyped, true}}};

std::optional<Shape> TextShape(const db::LogicalType& type) {
  Shape shape{.binary = type.id() == TypeId::BLOB};
  if (!shape.binary && !db::StringType::GetCollation(type).empty()) return {};
  if (!type.HasAlias() || type.IsJSONType()) return shape;
  const std::string name = type.GetAlias();
  const auto* alias = std::ranges::find(kAliases, name, &TextAlias::name);
  if (alias == kAliases.end()) return {};
  shape.origin = alias->origin;
  shape.in_key = alias->in_key;
  return shape;
}

// Of a UNION's column, and its like. As in a CASE, a side that is known to be text decides.
bool CombineTexts(db::LogicalTypeResolver&, const db::LogicalType& left,
                  const db::LogicalType& right, db::LogicalType& result) {
  const Shape a = ShapeOf(left).value();
  const Shape b = ShapeOf(right).value();
  result = TypeFor({.binary = a.binary || b.binary,
                    .origin = a.origin == b.origin ? a.origin : Shape::Origin::kTyped,
                    .in_key = a.in_key || b.in_key});
  return true;
}

// DuckDB's own cast would write \xNN, which is another value.
bool CastBytesToText(db::Vector& source, db::Vector& result, db::idx_t count, db::CastParameters&) {
  db::UnaryExecutor::Execute<db::string_t,
                             db::string_t>(source, result, count, [&](db::string_t it) {
    if (!db::Value::StringIsValid(it.GetData(), it.GetSize())) {
      throw db::InvalidInputException(
          "bytes that are not UTF-8 stand where text is needed; write CAST(... AS BYTES) or hex()");
    }
    return db::StringVector::AddString(result, it);
  });
  return true;
}

db::BoundCastInfo BindAsUsual(db::BindCastInput& input, const db::LogicalType& source,
                              const db::LogicalType& target) {
  return db::DefaultCasts::GetDefaultCastFunction(input, source, target);
}

template <class Work>
void WithInteger(db::PhysicalType type, Work work) {
  using enum db::PhysicalType;
  if (type == INT64) return work(int64_t{});
  if (type == INT32) return work(int32_t{});
  if (type == INT16) return work(int16_t{});
  if (type == INT8) return work(int8_t{});
  if (type == UINT32) return work(uint32_t{});
  if (type == UINT16) return work(uint16_t{});
  work(uint8_t{});  // A boolean too.
}

template <class T, class To, class Convert>
void ReadEach(const db::UnifiedVectorFormat& from, size_t first, size_t count, Lane& lane,
              std::vector<To>& to, Convert convert) {
  const auto* values = reinterpret_cast<const T*>(from.data);
  for (size_t i = 0; i < count; ++i) {
    const db::idx_t at = from.sel->get_index(first + i);
    lane.valid[i] = from.validity.RowIsValid(at);
    to[i] = lane.valid[i] ? convert(values[at]) : To();
  }
}

int64_t InCalendar(Int128 time) {
  if (time < kFirstTime || time > kLastTime) {
    Fail(Code::kInvalid, "a time falls outside the years 1 to 9999");
  }
  return static_cast<int64_t>(time);
}

int64_t Microseconds(TypeId type, int64_t count) {
  if (type == TypeId::DATE) return InCalendar(Int128{count} * kDay);
  if (type == TypeId::TIMESTAMP_SEC) return InCalendar(Int128{count} * kSecond);
  if (type == TypeId::TIMESTAMP_MS) return InCalendar(Int128{count} * 1000);
  if (type != TypeId::TIMESTAMP_NS) return InCalendar(count);
  if (count % 1000 != 0) {
    Fail(Code::kInvalid,
         "a time has nanoseconds, which Harrow would lose; write CAST(... AS "
         "TIMESTAMP), or CAST(... AS TEXT)");
  }
  return count / 1000;
}

// As Harrow reads a stored float: the double that prints the same.
double Widened(float number) {
  std::array<char, 32> text{};
  double wide = number;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), number).ptr, wide);
  return wide;
}

template <class T, class From, class Convert>
void WriteEach(const Lane& lane, const std::vector<From>& from, size_t count, db::Vector& to,
               size_t first, Convert convert) {
  T* values = db::FlatVector::GetDataMutableUnsafe<T>(to) + first;
  if (std::memchr(lane.valid.data(), 0, count) == nullptr) {
    for (size_t i = 0; i < count; ++i) values[i] = convert(from[i]);
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    values[i] = convert(lane.valid[i] ? from[i] : From());
    if (!lane.valid[i]) db::FlatVector::SetNull(to, first + i, true);
  }
}

db::interval_t IntervalOf(Type type, int64_t count) {
  if (type == Type::kMonths) return {static_cast<int32_t>(count), 0, 0};
  if (type == Type::kDays) return {0, static_cast<int32_t>(count / kDay), count % kDay};
  return {0, 0, count};
}

}  // namespace

db::LogicalType TypeFor(const Shape& shape) {
  static const std::map<Type, TypeId> kPlain = {{Type::kBoolean, TypeId::BOOLEAN},
                                                {Type::kReal, TypeId::DOUBLE},
                                                {Type::kDate, TypeId::DATE},
                                                {Type::kClock, TypeId::TIMESTAMP},
                                                {Type::kInstant, TypeId::TIMESTAMP_TZ}};
  if (IsInterval(shape.type)) return TypeId::INTERVAL;
  if (shape.type == Type::kExact) {
    return shape.precision == 0 ? TypeId::BIGINT
                                : db::LogicalType::DECIMAL(shape.precision, shape.scale);
  }
  if (shape.type != Type::kText) return kPlain.at(shape.type);
  db::LogicalType text = shape.binary ? TypeId::BLOB : TypeId::VARCHAR;
  for (const TextAlias& alias : kAliases) {
    if (alias.origin == shape.origin && alias.in_key == shape.in_key) {
      return text.WithAlias(alias.name);
    }
  }
  return text;
}

std::optional<Shape> ShapeOf(const db::LogicalType& type) {
  using enum db::LogicalTypeId;
  const TypeId id = type.id();
  if (id == VARCHAR || id == BLOB) return TextShape(type);
  if (id == BOOLEAN) return Shape{Type::kBoolean};
  if (id == HUGEINT || id == UBIGINT) return Shape{Type::kExact, Decimal::kMaxDigits};
  if (IsOneOf(id, {TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER})) {
    return Shape{Type::kExact};
  }
  if (id == DECIMAL) {
    return Shape{Type::kExact, db::DecimalType::GetWidth(type), db::DecimalType::GetScale(type)};
  }
  if (id == DOUBLE || id == FLOAT) return Shape{Type::kReal};
  if (id == DATE) return Shape{Type::kDate};
  if (IsOneOf(id, {TIMESTAMP, TIMESTAMP_SEC, TIMESTAMP_MS, TIMESTAMP_NS})) {
    return Shape{Type::kClock};
  }
  return id == TIMESTAMP_TZ ? std::optional(Shape{Type::kInstant}) : std::nullopt;
}

bool IsText(const db::LogicalType& type) {
  const std::optional<Shape> shape = ShapeOf(type);
  return shape && shape->type == Type::kText && !type.IsJSONType();
}

bool IsUntyped(const db::LogicalType& type) { return ShapeOf(type).value_or(Shape()).untyped(); }

void RegisterTypes(db::DatabaseInstance& database) {
  // Of two casts that would serve a call, DuckDB takes the cheaper. Its own cost about 100.
  constexpr int64_t kFree = 1;
  constexpr int64_t kLastResort = 100'000;
  constexpr int64_t kNeverImplicit = -1;
  db::CastFunctionSet& casts = db::CastFunctionSet::Get(database);
  std::vector<Shape> texts = {{}};
  for (const TextAlias& alias : kAliases) {
    texts.push_back({.origin = alias.origin, .in_key = alias.in_key});
  }
  for (const Shape& source : texts) {
    const db::LogicalType text = TypeFor(source);
    const db::LogicalType bytes =
        TypeFor({.binary = true, .origin = source.origin, .in_key = source.in_key});
    for (Shape target : texts) {
      if (text.HasAlias() || TypeFor(target).HasAlias()) {
        casts.RegisterCastFunction(bytes, TypeFor(target), CastBytesToText, kNeverImplicit);
      }
      target.binary = true;
      casts.RegisterCastFunction(text, TypeFor(target), db::DefaultCasts::ReinterpretCast,
                                 kLastResort);
    }
    if (!text.HasAlias()) continue;
    casts.RegisterCastFunction(text, TypeId::VARCHAR, db::DefaultCasts::ReinterpretCast, kFree);
    casts.RegisterCastFunction(bytes, TypeId::BLOB, db::DefaultCasts::ReinterpretCast, kFree);
    casts.RegisterCastFunction(text, TypeId::DOUBLE, BindAsUsual, kLastResort / 2);
  }
  // Harrow has one kind of whole number, and some of DuckDB's functions take only small ones.
  casts.RegisterCastFunction(TypeId::BIGINT, TypeId::INTEGER, BindAsUsual, kLastResort);
  const auto both_text = [](const db::LogicalType& a, const db::LogicalType& b) {
    return IsText(a) && IsText(b);
  };
  casts.RegisterCombineTypesRule({both_text, CombineTexts});
}

void ReadLane(const db::LogicalType& type, const db::UnifiedVectorFormat& from, size_t first,
              size_t count, Lane& to) {
  using enum db::PhysicalType;
  const db::PhysicalType physical = type.InternalType();
  if (physical == VARCHAR) {
    ReadEach<db::string_t>(from, first, count, to, to.texts, [](const db::string_t& text) {
      return std::string_view(text.GetData(), text.GetSize());
    });
  } else if (physical == DOUBLE) {
    ReadEach<double>(from, first, count, to, to.reals, std::identity());
  } else if (physical == FLOAT) {
    ReadEach<float>(from, first, count, to, to.reals, Widened);
  } else if (physical == UINT64) {
    ReadEach<uint64_t>(from, first, count, to, to.wide_units,
                       [](uint64_t it) { return Int128{it}; });
  } else if (physical == INT128) {
    ReadEach<db::hugeint_t>(from, first, count, to, to.wide_units,
                            [](db::hugeint_t it) { return std::bit_cast<Int128>(it); });
  } else {
    const bool dated = IsDated(to.shape.type);
    WithInteger(physical, [&]<class T>(T) {
      ReadEach<T>(from, first, count, to, to.units,
                  [&](T it) { return dated ? Microseconds(type.id(), it) : int64_t{it}; });
    });
  }
}

void WriteLane(const Lane& from, size_t count, db::Vector& to, size_t first) {
  const Type type = from.shape.type;
  if (type == Type::kText) {
    WriteEach<db::string_t>(from, from.texts, count, to, first, [&](std::string_view text) {
      const db::string_t borrowed(text.empty() ? "" : text.data(),
                                  static_cast<uint32_t>(text.size()));
      return borrowed.IsInlined() ? borrowed : db::StringVector::AddStringOrBlob(to, borrowed);
    });
  } else if (type == Type::kReal) {
    WriteEach<double>(from, from.reals, count, to, first, std::identity());
  } else if (from.shape.wide()) {
    WriteEach<db::hugeint_t>(from, from.wide_units, count, to, first,
                             [](Int128 it) { return std::bit_cast<db::hugeint_t>(it); });
  } else if (IsInterval(type)) {
    WriteEach<db::interval_t>(from, from.units, count, to, first,
                              std::bind_front(IntervalOf, type));
  } else if (type == Type::kDate) {
    WriteEach<int32_t>(from, from.units, count, to, first,
                       [](int64_t it) { return static_cast<int32_t>(it / kDay); });
  } else {
    WithInteger(to.GetType().InternalType(), [&]<class T>(T) {
      WriteEach<T>(from, from.units, count, to, first,
                   [](int64_t it) { return static_cast<T>(it); });
    });
  }
}

}  // namespace harrow::duck
