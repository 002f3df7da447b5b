// One field of a protobuf message, by protobuf's own rules: the last value wins, the occurrences of
// a message are merged, and one member of a oneof clears the others.
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "base/calendar.h"
#include "fields.pb.h"
#include "functions/schema_field.h"

namespace harrow::functions {
namespace {

using Wire = google::protobuf::internal::WireFormatLite;
using ProtobufStep = pb::ProtobufPath::Step;

void RequireProtobuf(bool holds) {
  if (!holds) Fail(Code::kCorrupt, "a message is malformed");
}

// A value as it is on the wire.
struct WireValue {
  uint64_t bits = 0;
  Text bytes = {};
};

class WireReader {
 public:
  explicit WireReader(Text bytes)
      : bytes_(bytes),
        in_(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  bool empty() const { return std::cmp_equal(in_.CurrentPosition(), bytes_.size()); }
  uint32_t Tag() { return in_.ReadTag(); }
  void Skip(uint32_t tag) { RequireProtobuf(Wire::SkipField(&in_, tag)); }

  WireValue Read(Wire::WireType type) {
    WireValue value;
    uint32_t word = 0;
    if (type == Wire::WIRETYPE_VARINT) {
      RequireProtobuf(in_.ReadVarint64(&value.bits));
    } else if (type == Wire::WIRETYPE_FIXED64) {
      RequireProtobuf(in_.ReadLittleEndian64(&value.bits));
    } else if (type == Wire::WIRETYPE_FIXED32) {
      RequireProtobuf(in_.ReadLittleEndian32(&word));
      value.bits = word;
    } else {
      RequireProtobuf(in_.ReadVarint32(&word) && in_.Skip(static_cast<int>(word)));
      value.bytes = bytes_.substr(in_.CurrentPosition() - word, word);
    }
    return value;
  }

 private:
  Text bytes_;
  google::protobuf::io::CodedInputStream in_;
};

class ProtobufReader {
 public:
  static constexpr Text kNoun = "a protobuf message";

  ProtobufReader(const pb::ProtobufPath& path, Arena& text) : path_(path), text_(text) {}

  Maybe<Text> Read(Text message) {
    for (const ProtobufStep& step : path_.steps()) {
      Maybe<WireValue> value = Find(message, step);
      if (!value && !step.has_otherwise()) return {};
      if (step.type() != Wire::TYPE_MESSAGE) {
        return value ? TextOf(*value, step.type()) : text_.Copy(step.otherwise());
      }
      message = value.value_or(WireValue()).bytes;
    }
    return path_.timestamp() ? TimeOf(message) : message;
  }

 private:
  static ProtobufStep PlainStep(uint32_t number, uint32_t type) {
    ProtobufStep step;
    step.set_number(number);
    step.set_type(type);
    return step;
  }

  Maybe<WireValue> Find(Text message, const ProtobufStep& step) {
    if (step.type() < 1 || step.type() > Wire::MAX_FIELD_TYPE) {
      Fail(Code::kInvalid, "the query is malformed");
    }
    const Wire::WireType own =
        Wire::WireTypeForFieldType(static_cast<Wire::FieldType>(step.type()));
    Maybe<WireValue> found;
    std::string merged;
    uint32_t count = 0;
    const auto take = [&](const WireValue& value) {
      if (step.has_position() ? count++ != step.position()
                              : step.has_key() && !HasKey(value.bytes, step)) {
        return;
      }
      if (found && step.type() == Wire::TYPE_MESSAGE && !step.has_key()) {
        (merged.empty() ? merged = found->bytes : merged) += value.bytes;
      }
      found = value;
    };
    for (WireReader in(message); !in.empty();) {
      const uint32_t tag = in.Tag();
      const auto number = static_cast<uint32_t>(Wire::GetTagFieldNumber(tag));
      if (number != step.number()) {
        in.Skip(tag);
        if (std::ranges::count(step.rivals(), number) == 0) continue;
        found.reset();
        merged.clear();
      } else if (Wire::GetTagWireType(tag) == own) {
        take(in.Read(own));
      } else {
        RequireProtobuf(step.has_position() &&
                        Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED);
        for (WireReader packed(in.Read(Wire::WIRETYPE_LENGTH_DELIMITED).bytes); !packed.empty();) {
          take(packed.Read(own));
        }
      }
    }
    return merged.empty() ? found : WireValue{.bytes = text_.Copy(merged)};
  }

  bool HasKey(Text entry, const ProtobufStep& map) {
    const WireValue key = Find(entry, PlainStep(1, map.key_type())).value_or(WireValue());
    return map.key_type() == Wire::TYPE_STRING ? key.bytes == map.key()
                                               : NumberText(key.bits, map.key_type()) == map.key();
  }

  static std::string NumberText(uint64_t bits, uint32_t type) {
    const auto word = static_cast<uint32_t>(bits);
    switch (type) {
      case Wire::TYPE_DOUBLE:
        return ValueToText(std::bit_cast<double>(bits));
      case Wire::TYPE_FLOAT:
        return ValueToText(AsPrinted(std::bit_cast<float>(word)));
      case Wire::TYPE_BOOL:
        return bits != 0 ? "true" : "false";
      case Wire::TYPE_UINT64:
      case Wire::TYPE_FIXED64:
        return std::to_string(bits);
      case Wire::TYPE_UINT32:
      case Wire::TYPE_FIXED32:
        return std::to_string(word);
      case Wire::TYPE_INT64:
      case Wire::TYPE_SFIXED64:
        return std::to_string(static_cast<int64_t>(bits));
      case Wire::TYPE_SINT64:
        return std::to_string(Wire::ZigZagDecode64(bits));
      case Wire::TYPE_SINT32:
        return std::to_string(Wire::ZigZagDecode32(word));
      default:
        return std::to_string(static_cast<int32_t>(word));
    }
  }

  Text TextOf(const WireValue& value, uint32_t type) {
    if (type == Wire::TYPE_STRING || type == Wire::TYPE_BYTES) return value.bytes;
    const auto symbol = std::ranges::find(path_.symbols(), static_cast<int32_t>(value.bits),
                                          &pb::ProtobufPath::Symbol::number);
    return text_.Copy(symbol != path_.symbols().end() ? symbol->name()
                                                      : NumberText(value.bits, type));
  }

  Text TimeOf(Text message) {
    const auto part = [&](uint32_t number) {
      return static_cast<int64_t>(
          Find(message, PlainStep(number, Wire::TYPE_INT64)).value_or(WireValue()).bits);
    };
    const Int128 time = Int128{part(1)} * kSecond + part(2) / 1000;
    RequireProtobuf(time >= kFirstTime && time <= kLastTime);
    return text_.Copy(FormatTime(static_cast<int64_t>(time)));
  }

  const pb::ProtobufPath& path_;
  Arena& text_;
};

}  // namespace

std::vector<Function> ProtobufFunctions() {
  return {{"_protobuf_field",
           {kBytes, kBytes},
           kText,
           Each(SchemaField<pb::ProtobufPath, ProtobufReader>())}};
}

}  // namespace harrow::functions
