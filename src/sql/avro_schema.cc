#include <rapidjson/error/en.h>

#include <map>
#include <set>

#include "base/calendar.h"
#include "base/escape.h"
#include "base/json_view.h"
#include "fields.pb.h"
#include "functions/field_path.h"
#include "sql/cell_formats.h"

namespace harrow::sql {
namespace {

using Avro = pb::AvroPath;

class AvroSchema : public CellSchema {
 public:
  explicit AvroSchema(const CellFormat& format) : format_(format) {
    constexpr int kMaxDepth = 200;
    std::string_view text = format.schema;
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    rapidjson::Document json;
    json.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseCommentsFlag>(text.data(),
                                                                               text.size());
    if (json.HasParseError()) {
      Refuse(fmt::format("it is not JSON at byte {}: {}", json.GetErrorOffset(),
                         rapidjson::GetParseError_En(json.GetParseError())));
    }
    if (JsonView(&json).NestsDeeperThan(kMaxDepth)) Refuse("it nests too deeply");
    Add(JsonView(&json), "");
    all_.set_prefix(format.prefix);
  }

  std::string_view function() const override { return "_avro_field"; }

  std::string Compile(const Declared& item) const override {
    Avro path = all_;
    std::set<uint32_t> reached = Branches(0);
    std::set<std::string> names;
    for (const functions::FieldStep& step : functions::ParseFieldPath(item.path.value())) {
      const auto* name = std::get_if<std::string>(&step);
      Avro::Step& added = *path.add_steps();
      name != nullptr ? added.set_name(*name) : added.set_position(std::get<size_t>(step));
      names.insert(added.name());
      reached = Follow(reached, added, item);
    }
    for (uint32_t place = 0; Avro::Type & type : *path.mutable_types()) {
      const bool last = reached.contains(place++);
      if (last && type.kind() >= Avro::RECORD) {
        RefuseField(item, "that is no single value; name a part of it");
      }
      // An integer is the number as it is stored.
      if (item.type == "integer") type.clear_nanoseconds();
      if (item.bytes) type.clear_scale();
      if (type.kind() == Avro::ENUM && !last) type.clear_names();
      if (type.kind() != Avro::RECORD) continue;
      for (std::string& name : *type.mutable_names()) {
        if (!names.contains(name)) name.clear();  // It keeps the query small.
      }
    }
    return path.SerializeAsString();
  }

 private:
  [[noreturn]] void Refuse(const std::string& problem) const {
    Fail(Code::kInvalid, "the Avro schema of {} cannot be read: {}", Quote(format_.column),
         Escape(problem));
  }

  const Avro::Type& At(uint32_t place) const { return all_.types(static_cast<int>(place)); }

  std::set<uint32_t> Branches(uint32_t place) const {
    if (At(place).kind() != Avro::UNION) return {place};
    return {At(place).parts().begin(), At(place).parts().end()};
  }

  // The types that a step leads to from any of those.
  std::set<uint32_t> Follow(const std::set<uint32_t>& from, const Avro::Step& step,
                            const Declared& item) const {
    std::set<uint32_t> reached;
    std::vector<std::string> fields;
    for (const uint32_t place : from) {
      const Avro::Type& type = At(place);
      if (type.kind() == (step.has_name() ? Avro::MAP : Avro::ARRAY)) {
        reached.merge(Branches(type.parts(0)));
      }
      for (int i = 0; type.kind() == Avro::RECORD && i < type.names_size(); ++i) {
        fields.push_back(type.names(i));
        if (step.has_name() && fields.back() == step.name()) reached.merge(Branches(type.parts(i)));
      }
    }
    if (!reached.empty()) return reached;
    RefuseField(
        item, fmt::format("the schema has no {} there{}{}", step.has_name() ? step.name() : "array",
                          fields.empty() ? "" : ", but ", fmt::join(fields, ", ")));
  }

  // Returns the type's place. `space` is the namespace in which it stands.
  uint32_t Add(JsonView json, std::string space) {
    static const std::map<std::string_view, Avro::Kind> kKinds = {
        {"null", Avro::NOTHING}, {"boolean", Avro::BOOLEAN}, {"int", Avro::LONG},
        {"long", Avro::LONG},    {"float", Avro::FLOAT},     {"double", Avro::DOUBLE},
        {"bytes", Avro::BYTES},  {"string", Avro::BYTES},    {"fixed", Avro::FIXED},
        {"enum", Avro::ENUM},    {"record", Avro::RECORD},   {"error", Avro::RECORD},
        {"array", Avro::ARRAY},  {"map", Avro::MAP}};
    if (json.is_object() && !json["type"].text()) return Add(json["type"], space);
    const std::string_view word = (json.is_object() ? json["type"] : json).text().value_or("");
    if (!json.is_array() && !kKinds.contains(word)) return Named(std::string(word), space);
    const auto place = static_cast<uint32_t>(all_.types_size());
    Avro::Type& type = *all_.add_types();
    type.set_kind(json.is_array() ? Avro::UNION : kKinds.at(word));
    if (type.kind() >= Avro::FIXED && type.kind() <= Avro::RECORD) {
      std::string name(json["name"].text().value_or(""));
      space = json["namespace"].text().value_or(space);
      if (name.find('.') == std::string::npos && !space.empty()) name = space + "." + name;
      space = name.substr(0, name.find('.') == std::string::npos ? 0 : name.rfind('.'));
      named_[name] = place;
    }
    AddParts(json, space, type);
    AddMeaning(json, type);
    return place;
  }

  uint32_t Named(const std::string& name, const std::string& space) const {
    for (const std::string& full : {fmt::format("{}.{}", space, name), name}) {
      if (named_.contains(full)) return named_.at(full);
    }
    Refuse(name.empty() ? "a type is missing" : "it does not define the type " + name);
  }

  void AddParts(JsonView json, const std::string& space, Avro::Type& type) {
    const auto need = [&](const char* name) {
      if (!json[name].exists()) Refuse(fmt::format("a type lacks its \"{}\"", name));
      return json[name];
    };
    if (type.kind() == Avro::FIXED) type.set_size(need("size").count().value_or(0));
    if (type.kind() == Avro::ARRAY) type.add_parts(Add(need("items"), space));
    if (type.kind() == Avro::MAP) type.add_parts(Add(need("values"), space));
    for (const JsonView branch : json.items()) type.add_parts(Add(branch, space));
    if (type.kind() == Avro::ENUM) {
      for (const JsonView symbol : need("symbols").items()) {
        type.add_names(std::string(symbol.text().value_or("")));
      }
      type.set_size(type.names_size());
    }
    if (type.kind() != Avro::RECORD) return;
    for (const JsonView field : need("fields").items()) {
      type.add_names(std::string(field["name"].text().value_or("")));
      type.add_parts(Add(field["type"], space));
    }
  }

  static void AddMeaning(JsonView json, Avro::Type& type) {
    static const std::map<std::string_view, int64_t> kNanoseconds = {
        {"date", 1000 * kDay},
        {"timestamp-millis", 1'000'000},
        {"timestamp-micros", 1000},
        {"timestamp-nanos", 1}};
    std::string_view logical = json["logicalType"].text().value_or("");
    if (logical.starts_with("local-")) logical.remove_prefix(logical.find('-') + 1);
    if (kNanoseconds.contains(logical)) type.set_nanoseconds(kNanoseconds.at(logical));
    if (logical == "decimal") type.set_scale(json["scale"].count().value_or(0));
  }

  const CellFormat& format_;
  Avro all_;
  std::map<std::string, uint32_t> named_;
};

}  // namespace

std::unique_ptr<CellSchema> ReadAvroSchema(const CellFormat& format) {
  return std::make_unique<AvroSchema>(format);
}

}  // namespace harrow::sql
