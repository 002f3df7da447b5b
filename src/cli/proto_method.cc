#include "cli/proto_method.h"

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/util/json_util.h>

#include "base/escape.h"
#include "sql/proto_files.h"

namespace harrow::cli {
namespace {

namespace proto = google::protobuf;
using Field = proto::FieldDescriptor;

print::Document ReadMessage(const proto::Message& message);

// `index` is -1 unless the field is repeated.
print::Document ReadField(const proto::Message& message, const Field* field, int index) {
  const proto::Reflection& in = *message.GetReflection();
#define HARROW_GET(Type) \
  (index < 0 ? in.Get##Type(message, field) : in.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return {.scalar = Decimal{HARROW_GET(Int32)}};
    case Field::CPPTYPE_INT64:
      return {.scalar = Decimal{HARROW_GET(Int64)}};
    case Field::CPPTYPE_UINT32:
      return {.scalar = Decimal{HARROW_GET(UInt32)}};
    case Field::CPPTYPE_UINT64:
      return {.scalar = Decimal{HARROW_GET(UInt64)}};
    case Field::CPPTYPE_DOUBLE:
      return {.scalar = HARROW_GET(Double)};
    case Field::CPPTYPE_FLOAT:
      return {.scalar = double{HARROW_GET(Float)}};
    case Field::CPPTYPE_BOOL:
      return {.scalar = HARROW_GET(Bool)};
    case Field::CPPTYPE_ENUM:
      return {.scalar = HARROW_GET(Enum)->name()};
    case Field::CPPTYPE_STRING:
      return {.scalar = HARROW_GET(String)};
    default:
      return ReadMessage(HARROW_GET(Message));
  }
#undef HARROW_GET
}

print::Document ReadMessage(const proto::Message& message) {
  print::Document record{print::Document::Kind::kRecord};
  const proto::Reflection& in = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* field = message.GetDescriptor()->field(i);
    print::Document value;
    if (field->is_repeated()) {
      value.kind = field->is_map() ? print::Document::Kind::kMap : print::Document::Kind::kList;
      for (int k = 0; k < in.FieldSize(message, field); ++k) {
        print::Document item = ReadField(message, field, k);
        field->is_map() ? value.Add(item.items[0], item.items[1])
                        : value.items.push_back(std::move(item));
      }
    } else if (!field->has_presence() || in.HasField(message, field)) {
      value = ReadField(message, field, -1);
    }
    record.Add(field->name(), std::move(value));
  }
  return record;
}

// Protobuf's JSON would take bytes in base64. These two let them be typed as they are printed.

bool IsBuiltIn(const std::string& file) { return file.starts_with("google/protobuf/"); }

void RetypeBytes(proto::DescriptorProto& message) {
  for (proto::FieldDescriptorProto& field : *message.mutable_field()) {
    if (field.type() != proto::FieldDescriptorProto::TYPE_BYTES) continue;
    field.set_type(proto::FieldDescriptorProto::TYPE_STRING);
    field.clear_default_value();
  }
  std::ranges::for_each(*message.mutable_nested_type(), RetypeBytes);
}

void UnescapeBytes(proto::Message& message) {
  if (IsBuiltIn(message.GetDescriptor()->file()->name())) return;
  const proto::Reflection& in = *message.GetReflection();
  std::vector<const Field*> fields;
  in.ListFields(message, &fields);
  for (const Field* field : fields) {
    const bool many = field->is_repeated();
    for (int i = 0; i < (many ? in.FieldSize(message, field) : 1); ++i) {
      if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
        UnescapeBytes(many ? *in.MutableRepeatedMessage(&message, field, i)
                           : *in.MutableMessage(&message, field));
      } else if (field->type() == Field::TYPE_BYTES && many) {
        in.SetRepeatedString(&message, field, i, Unescape(in.GetRepeatedString(message, field, i)));
      } else if (field->type() == Field::TYPE_BYTES) {
        in.SetString(&message, field, Unescape(in.GetString(message, field)));
      }
    }
  }
}

}  // namespace

std::string CompileProto(const std::filesystem::path& file) {
  proto::compiler::DiskSourceTree sources;
  sources.MapPath("", std::filesystem::absolute(file).parent_path());
  sources.MapPath("", "/usr/include");  // For google/protobuf.
  sql::FirstProtoError error;
  proto::compiler::Importer importer(&sources, &error);
  const proto::FileDescriptor* compiled = importer.Import(file.filename());
  if (compiled == nullptr) Fail(Code::kInvalid, "{}", Escape(error.text));
  proto::FileDescriptorSet set;
  sql::AddWithImports(*compiled, set);
  return set.SerializeAsString();
}

ProtoFiles::ProtoFiles(std::string_view descriptor_set) {
  const auto set = ParseMessage<proto::FileDescriptorSet>(descriptor_set, "a FileDescriptorSet");
  for (proto::FileDescriptorProto file : set.file()) {
    last_ = pool_.BuildFile(file);
    if (!IsBuiltIn(file.name())) std::ranges::for_each(*file.mutable_message_type(), RetypeBytes);
    typed_pool_.BuildFile(file);
  }
  if (last_ == nullptr) Fail(Code::kPlugin, "its descriptors are not valid");
}

const proto::MethodDescriptor& ProtoFiles::Find(const std::string& method) const {
  const proto::MethodDescriptor* found = pool_.FindMethodByName(method);
  if (found == nullptr) {
    Fail(Code::kInvalid, "{} has no method {}; write it as package.Service.method",
         Escape(last_->name()), Quote(method));
  }
  return *found;
}

std::string ProtoFiles::RequestFromJson(const std::string& method, const std::string& json) const {
  proto::DynamicMessageFactory factory;
  const proto::Descriptor* type = Find(method).input_type();
  const std::unique_ptr<proto::Message> request(factory.GetPrototype(type)->New());
  const std::unique_ptr<proto::Message> typed(
      factory.GetPrototype(typed_pool_.FindMessageTypeByName(type->full_name()))->New());
  if (const auto status = proto::util::JsonStringToMessage(json, typed.get()); !status.ok()) {
    Fail(Code::kInvalid, "the JSON is not a {}: {}", request->GetTypeName(),
         Escape(std::string(status.message())));
  }
  request->ParsePartialFromString(typed->SerializeAsString());
  UnescapeBytes(*request);
  return request->SerializeAsString();
}

print::Document ProtoFiles::ReadReply(const std::string& method, const std::string& bytes) const {
  proto::DynamicMessageFactory factory;
  const std::unique_ptr<proto::Message> reply(
      factory.GetPrototype(Find(method).output_type())->New());
  if (!reply->ParsePartialFromString(bytes) || !reply->IsInitialized()) {
    Fail(Code::kCorrupt, "a reply is not a {}", reply->GetTypeName());
  }
  return ReadMessage(*reply);
}

}  // namespace harrow::cli
