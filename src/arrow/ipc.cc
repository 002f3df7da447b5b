// A message is a mark, the size of its metadata, that as a FlatBuffer, and a body. The numbers of
// tables' fields and of unions' members are those of Arrow's Message.fbs and Schema.fbs.
#include "arrow/ipc.h"

#include <flatbuffers/flatbuffer_builder.h>

#include "base/bytes.h"

namespace harrow::arrow {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using Reference = flatbuffers::Offset<void>;

constexpr std::string_view kMessageMark = "\xFF\xFF\xFF\xFF";
constexpr size_t kAlignment = 8;

enum class Header : uint8_t { kSchema = 1, kRecordBatch = 3 };
enum class TypeTag : uint8_t {
  kInt = 2,
  kFloatingPoint = 3,
  kBinary = 4,
  kUtf8 = 5,
  kBool = 6,
  kDecimal = 7,
  kDate = 8,
  kTimestamp = 10,
};

// Arrow's FieldNode (length and null count) and its Buffer (offset and length).
struct Pair {
  uint64_t first;
  uint64_t second;
};

// Writes a table whose fields 0, 1, ... have those values. An empty reference leaves one out.
template <class... Values>
Reference AddTable(Builder& builder, Values... values) {
  const auto start = builder.StartTable();
  flatbuffers::voffset_t field = 0;
  [[maybe_unused]] const auto add = [&]<class T>(T value) {
    const flatbuffers::voffset_t place = flatbuffers::FieldIndexToOffset(field++);
    if constexpr (std::is_arithmetic_v<T>) {
      builder.AddElement<T>(place, value);
    } else if constexpr (std::is_enum_v<T>) {
      builder.AddElement<uint8_t>(place, static_cast<uint8_t>(value));
    } else {
      builder.AddOffset(place, value);
    }
  };
  (add(values), ...);
  return {builder.EndTable(start)};
}

std::pair<TypeTag, Reference> AddType(Builder& builder, const ResultColumn& column) {
  constexpr int16_t kDoublePrecision = 2;
  constexpr int16_t kDays = 0;
  constexpr int16_t kMicroseconds = 2;
  constexpr uint8_t kSigned = 1;
  using From = ResultColumn::Type;
  switch (column.type) {
    case From::kBoolean:
      return {TypeTag::kBool, AddTable(builder)};
    case From::kInteger:
      return {TypeTag::kInt, AddTable(builder, int32_t{64}, kSigned)};
    case From::kDecimal:
      return {TypeTag::kDecimal, AddTable(builder, column.precision, column.scale, int32_t{128})};
    case From::kDouble:
      return {TypeTag::kFloatingPoint, AddTable(builder, kDoublePrecision)};
    case From::kDate:
      return {TypeTag::kDate, AddTable(builder, kDays)};
    case From::kTimestamp:
      return {TypeTag::kTimestamp, AddTable(builder, kMicroseconds)};
    case From::kTimestampTz:
      return {TypeTag::kTimestamp, AddTable(builder, kMicroseconds, builder.CreateString("UTC"))};
    default:
      return {column.type == From::kText ? TypeTag::kUtf8 : TypeTag::kBinary, AddTable(builder)};
  }
}

void Pad(std::string& bytes) { bytes.append(-bytes.size() % kAlignment, '\0'); }

// All that stands between the mark and the body.
std::string Metadata(Builder& builder, Header kind, Reference header, size_t body_bytes) {
  constexpr int16_t kVersion5 = 4;
  builder.Finish(AddTable(builder, kVersion5, kind, header, uint64_t{body_bytes}));
  std::string table(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize());
  Pad(table);
  std::string size(sizeof(int32_t), '\0');
  StoreNative(size.data(), static_cast<int32_t>(table.size()));
  return size + table;
}

std::string SchemaMessage(std::span<const ResultColumn> schema) {
  constexpr uint8_t kNullable = 1;
  constexpr int16_t kLittleEndian = 0;
  Builder builder;
  const auto no_children = builder.CreateVector(std::vector<Reference>());
  std::vector<Reference> fields;
  for (const ResultColumn& column : schema) {
    const auto [tag, type] = AddType(builder, column);
    fields.push_back(AddTable(builder, builder.CreateString(column.name), kNullable, tag, type,
                              Reference(), no_children));
  }
  return Metadata(builder, Header::kSchema,
                  AddTable(builder, kLittleEndian, builder.CreateVector(fields)), 0);
}

void AppendBatchMessage(const RecordBatch& batch, std::string& out) {
  std::vector<Pair> nodes;
  std::vector<Pair> buffers;
  size_t body_bytes = 0;
  for (const Array& column : batch.columns) {
    nodes.push_back({batch.length, column.null_count});
    for (const std::span<const uint8_t> buffer : column.buffers) {
      buffers.push_back({body_bytes, buffer.size()});
      body_bytes += buffer.size() + -buffer.size() % kAlignment;
    }
  }
  Builder builder;
  const auto node_list = builder.CreateVectorOfStructs(nodes);
  const Reference header =
      AddTable(builder, uint64_t{batch.length}, node_list, builder.CreateVectorOfStructs(buffers));
  out += Metadata(builder, Header::kRecordBatch, header, body_bytes);
  for (const Array& column : batch.columns) {
    for (const std::span<const uint8_t> buffer : column.buffers) {
      out.append(reinterpret_cast<const char*>(buffer.data()), buffer.size());
      out.append(-buffer.size() % kAlignment, '\0');
    }
  }
}

}  // namespace

void WriteStream(RecordBatches& batches, const std::function<void(std::string_view)>& write) {
  std::string message(kMessageMark);
  write((message += SchemaMessage(batches.schema())) += kMessageMark);
  while (const std::optional<RecordBatch> batch = batches.Next()) {
    message.clear();
    AppendBatchMessage(*batch, message);
    write(message += kMessageMark);
  }
  write(std::string(sizeof(int32_t), '\0'));  // A message of no size ends the stream.
}

}  // namespace harrow::arrow
