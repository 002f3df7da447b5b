#include <google/protobuf/any.pb.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/wrappers.pb.h>

#include <filesystem>

#include "base/escape.h"
#include "base/value.h"
#include "fields.pb.h"
#include "functions/field_path.h"
#include "functions/schema_field.h"
#include "sql/cell_formats.h"
#include "sql/proto_files.h"

namespace harrow::sql {
namespace {

namespace proto = google::protobuf;
using ProtoField = proto::FieldDescriptor;

// A tree with the one file that a statement holds.
struct InlineProto : proto::compiler::SourceTree {
  static constexpr const char* kName = "the schema";
  explicit InlineProto(const std::string& given) : text(given) {}
  proto::io::ZeroCopyInputStream* Open(const std::string& name) override {
    if (name != kName) return nullptr;
    return new proto::io::ArrayInputStream(text.data(), static_cast<int>(text.size()));
  }
  const std::string& text;
};

proto::FileDescriptorSet CompileProto(proto::compiler::SourceTree& tree, const std::string& name) {
  // To name Google's well-known types is to link them, and so any file can import them.
  for (const auto describe :
       {proto::Any::descriptor, proto::Duration::descriptor, proto::Empty::descriptor,
        proto::FieldMask::descriptor, proto::Struct::descriptor, proto::Timestamp::descriptor,
        proto::Int64Value::descriptor}) {
    describe();
  }
  proto::DescriptorPoolDatabase known(*proto::DescriptorPool::generated_pool());
  proto::compiler::SourceTreeDescriptorDatabase files(&tree, &known);
  FirstProtoError error;
  files.RecordErrorsTo(&error);
  const proto::LogSilencer quiet;
  const proto::DescriptorPool pool(&files, files.GetValidationErrorCollector());
  const proto::FileDescriptor* file = pool.FindFileByName(name);
  if (file == nullptr) Fail(Code::kInvalid, "{}", Escape(error.text));
  proto::FileDescriptorSet set;
  AddWithImports(*file, set);
  return set;
}

// What protobuf's own getter gives for a field that is not set.
std::string DefaultText(const ProtoField& field, bool symbols) {
  switch (field.cpp_type()) {
    case ProtoField::CPPTYPE_INT32:
      return std::to_string(field.default_value_int32());
    case ProtoField::CPPTYPE_INT64:
      return std::to_string(field.default_value_int64());
    case ProtoField::CPPTYPE_UINT32:
      return std::to_string(field.default_value_uint32());
    case ProtoField::CPPTYPE_UINT64:
      return std::to_string(field.default_value_uint64());
    case ProtoField::CPPTYPE_DOUBLE:
      return ValueToText(field.default_value_double());
    case ProtoField::CPPTYPE_FLOAT:
      return ValueToText(functions::AsPrinted(field.default_value_float()));
    case ProtoField::CPPTYPE_BOOL:
      return ValueToText(field.default_value_bool());
    case ProtoField::CPPTYPE_ENUM:
      return symbols ? field.default_value_enum()->name()
                     : std::to_string(field.default_value_enum()->number());
    case ProtoField::CPPTYPE_STRING:
      return field.default_value_string();
    default:
      return "";
  }
}

class ProtobufSchema : public CellSchema {
 public:
  explicit ProtobufSchema(const CellFormat& format) : format_(format) {
    proto::FileDescriptorSet set;
    const proto::LogSilencer quiet;
    if (format.source == CellFormat::Source::kText) {
      InlineProto tree(format.schema);
      set = CompileProto(tree, InlineProto::kName);
    } else if (!set.ParseFromString(format.schema)) {
      Fail(Code::kInvalid, "the schema of {} is neither a .proto file nor a set of descriptors",
           Quote(format.column));
    }
    std::vector<std::string> names;
    for (const proto::FileDescriptorProto& file : set.file()) {
      const proto::FileDescriptor* built = pool_.BuildFile(file);
      if (built == nullptr) {
        Fail(Code::kInvalid, "the descriptors of {} are not whole; give protoc --include_imports",
             Quote(file.name()));
      }
      names.clear();
      for (int i = 0; i < built->message_type_count(); ++i) {
        names.push_back(built->message_type(i)->full_name());
      }
    }
    message_ = pool_.FindMessageTypeByName(format.message.value());
    if (message_ != nullptr) return;
    Fail(Code::kInvalid, "the schema has no message {}; it has {}", Quote(*format.message),
         Quote(fmt::format("{}", fmt::join(names, ", "))));
  }

  std::string_view function() const override { return "_protobuf_field"; }

  std::string Compile(const Declared& item) const override {
    pb::ProtobufPath path;
    path.set_prefix(format_.prefix);
    const bool symbols = item.type != "integer";
    const std::vector<functions::FieldStep> steps = functions::ParseFieldPath(item.path.value());
    const proto::Descriptor* message = message_;
    const ProtoField* field = nullptr;
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      field = &FieldOf(message, *step, item);
      pb::ProtobufPath::Step* added = AddStep(*field, symbols, path);
      if (field->is_repeated() && ++step == steps.end()) {
        RefuseField(
            item, fmt::format("{} is repeated, so its position or key must follow", field->name()));
      }
      const auto* position = std::get_if<size_t>(&*step);
      if (field->is_map()) {
        added->set_key(position != nullptr ? std::to_string(*position)
                                           : std::get<std::string>(*step));
        added->set_key_type(field->message_type()->map_key()->type());
        field = field->message_type()->map_value();
        AddStep(*field, symbols, path)->set_otherwise(DefaultText(*field, symbols));
      } else if (field->is_repeated()) {
        if (position == nullptr) {
          RefuseField(item, field->name() + " is repeated, so write [0] after it");
        }
        added->set_position(std::min<size_t>(*position, UINT32_MAX));
      }
      message = field->message_type();
    }
    path.set_timestamp(message != nullptr && message->full_name() == "google.protobuf.Timestamp");
    if (message != nullptr && !path.timestamp() && !item.bytes) {
      RefuseField(item, fmt::format("that is a whole {}; name a field of it", message->name()));
    }
    const proto::EnumDescriptor* values =
        symbols && field != nullptr ? field->enum_type() : nullptr;
    for (int i = 0; values != nullptr && i < values->value_count(); ++i) {
      pb::ProtobufPath::Symbol& symbol = *path.add_symbols();
      symbol.set_number(values->value(i)->number());
      symbol.set_name(values->value(i)->name());
    }
    return path.SerializeAsString();
  }

 private:
  static const ProtoField& FieldOf(const proto::Descriptor* message,
                                   const functions::FieldStep& step, const Declared& item) {
    const auto* name = std::get_if<std::string>(&step);
    if (message == nullptr || name == nullptr) RefuseField(item, "it goes on past a single value");
    const ProtoField* field = message->FindFieldByName(*name);
    if (field == nullptr) {
      std::vector<std::string> names(message->field_count());
      for (int i = 0; i < message->field_count(); ++i) names[i] = message->field(i)->name();
      RefuseField(item, fmt::format("{} has no {}, but {}", message->name(), *name,
                                    fmt::join(names, ", ")));
    }
    if (field->type() == ProtoField::TYPE_GROUP) RefuseField(item, "groups are not supported");
    return *field;
  }

  static pb::ProtobufPath::Step* AddStep(const ProtoField& field, bool symbols,
                                         pb::ProtobufPath& path) {
    pb::ProtobufPath::Step* step = path.add_steps();
    step->set_number(field.number());
    step->set_type(field.type());
    const proto::OneofDescriptor* oneof = field.containing_oneof();
    for (int i = 0; oneof != nullptr && i < oneof->field_count(); ++i) {
      if (oneof->field(i) != &field) step->add_rivals(oneof->field(i)->number());
    }
    if (!field.is_repeated() && (!field.has_presence() || field.has_default_value())) {
      step->set_otherwise(DefaultText(field, symbols));
    }
    return step;
  }

  const CellFormat& format_;
  proto::DescriptorPool pool_;
  const proto::Descriptor* message_ = nullptr;
};

}  // namespace

std::unique_ptr<CellSchema> ReadProtobufSchema(const CellFormat& format) {
  return std::make_unique<ProtobufSchema>(format);
}

// An import is looked for beside the file, and then from each folder above it.
std::string CompileProtoFile(const std::string& path) {
  const std::filesystem::path file = std::filesystem::absolute(path).lexically_normal();
  proto::compiler::DiskSourceTree tree;
  for (std::filesystem::path folder = file; folder.has_relative_path();) {
    folder = folder.parent_path();
    tree.MapPath("", folder);
  }
  return CompileProto(tree, file.filename()).SerializeAsString();
}

}  // namespace harrow::sql
