// One field of a value in Avro's binary encoding. That has no tags, so a cell of another schema
// could pass for one of this. The whole cell is read, and must end where its value does.
#include "base/calendar.h"
#include "fields.pb.h"
#include "functions/schema_field.h"

namespace harrow::functions {
namespace {

class AvroReader {
 public:
  static constexpr Text kNoun = "an Avro value";

  AvroReader(const pb::AvroPath& path, Arena& text) : path_(path), text_(text) {}

  Maybe<Text> Read(Text cell) {
    if (cell.empty()) return {};
    // Values of no size must not keep it busy for ever.
    constexpr size_t kValuesPerByte = 64;
    values_left_ = kValuesPerByte * cell.size() + path_.types_size();
    in_ = ByteReader(cell);
    Visit(0, 0, 0);
    Require(in_.empty());
    return found_;
  }

 private:
  using Avro = pb::AvroPath;
  static constexpr int kOffPath = -1;

  static void Require(bool holds) {
    if (!holds) Fail(Code::kCorrupt, "a value is malformed");
  }

  int64_t Long() {
    uint64_t bits = 0;
    for (int shift = 0, more = 1; more != 0; shift += 7) {
      Require(shift < 64);
      const uint64_t byte = in_.Byte();
      bits |= (byte & 0x7F) << shift;
      more = static_cast<int>(byte >> 7);
    }
    return static_cast<int64_t>((bits >> 1) ^ -(bits & 1));
  }

  int Below(int count) {
    const int64_t number = Long();
    Require(number >= 0 && number < count);
    return static_cast<int>(number);
  }

  // Reads one value. `step` is how many of the path's have led to it.
  void Visit(uint32_t place, int step, int depth) {
    constexpr int kMaxDepth = 200;
    Require(std::cmp_less(place, path_.types_size()) && depth < kMaxDepth && values_left_-- > 0);
    const Avro::Type& type = path_.types(static_cast<int>(place));
    const Avro::Step* next = step >= 0 && step < path_.steps_size() ? &path_.steps(step) : nullptr;
    if (type.kind() == Avro::UNION) {
      Visit(type.parts(Below(type.parts_size())), step, depth + 1);
    } else if (type.kind() == Avro::RECORD) {
      for (int i = 0; i < type.parts_size(); ++i) {
        const bool wanted = next != nullptr && next->has_name() && i < type.names_size() &&
                            type.names(i) == next->name();
        Visit(type.parts(i), wanted ? step + 1 : kOffPath, depth + 1);
      }
    } else if (type.kind() == Avro::ARRAY || type.kind() == Avro::MAP) {
      VisitItems(type, next, step, depth);
    } else {
      VisitPlain(type, step == path_.steps_size());
    }
  }

  // They come in blocks, each after its count. A count below zero is followed by the block's size.
  void VisitItems(const Avro::Type& type, const Avro::Step* next, int step, int depth) {
    Require(type.parts_size() == 1);
    uint64_t position = 0;
    while (const int64_t count = Long()) {
      if (count < 0) Long();
      for (Int128 left = count < 0 ? -Int128{count} : count; left > 0; --left, ++position) {
        const bool map = type.kind() == Avro::MAP;
        const Text key = map ? in_.Bytes(Long()) : "";
        const bool wanted = next != nullptr && next->has_name() == map &&
                            (map ? key == next->name() : position == next->position());
        Visit(type.parts(0), wanted ? step + 1 : kOffPath, depth + 1);
      }
    }
  }

  void VisitPlain(const Avro::Type& type, bool wanted) {
    ValueView value;
    if (type.kind() == Avro::BOOLEAN) {
      const uint8_t byte = in_.Byte();
      Require(byte <= 1);
      value = byte == 1;
    } else if (type.kind() == Avro::LONG) {
      value = Decimal{Long()};
    } else if (type.kind() == Avro::FLOAT) {
      const auto real = in_.Native<float>();
      if (wanted) value = AsPrinted(real);
    } else if (type.kind() == Avro::DOUBLE) {
      value = in_.Native<double>();
    } else if (type.kind() == Avro::ENUM) {
      const int symbol = Below(static_cast<int>(type.size()));
      if (symbol < type.names_size()) value = text_.Copy(wanted ? type.names(symbol) : "");
    } else if (type.kind() != Avro::NOTHING) {
      value = in_.Bytes(type.kind() == Avro::FIXED ? type.size() : Long());
    }
    if (wanted) found_ = TextOf(type, value);
  }

  Maybe<Text> TextOf(const Avro::Type& type, ValueView value) {
    if (const auto* bytes = std::get_if<Text>(&value)) {
      if (!type.has_scale()) return *bytes;
      Require(!bytes->empty() && bytes->size() <= sizeof(Int128));
      Int128 units = bytes->front() < 0 ? -1 : 0;
      for (const char byte : *bytes) units = units * 256 + static_cast<uint8_t>(byte);
      const Maybe<Decimal> number = Decimal::Scaled(units, type.scale());
      Require(number.has_value());
      value = number.value_or(Decimal());
    }
    if (std::holds_alternative<Null>(value)) return {};
    const auto* count = std::get_if<Decimal>(&value);
    if (count == nullptr || type.kind() != Avro::LONG || !type.has_nanoseconds()) {
      return text_.Copy(ValueToText(value));
    }
    const Int128 time = FloorDivide(count->units * type.nanoseconds(), 1000);
    Require(time >= kFirstTime && time <= kLastTime);
    const auto format = type.nanoseconds() == 1000 * kDay ? FormatDate : FormatTime;
    return text_.Copy(format(static_cast<int64_t>(time)));
  }

  const Avro& path_;
  Arena& text_;
  ByteReader in_;
  size_t values_left_ = 0;
  Maybe<Text> found_;
};

}  // namespace

std::vector<Function> AvroFunctions() {
  return {{"_avro_field", {kBytes, kBytes}, kText, Each(SchemaField<pb::AvroPath, AvroReader>())}};
}

}  // namespace harrow::functions
