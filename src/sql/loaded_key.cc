#include "sql/loaded_key.h"

#include <absl/strings/ascii.h>

namespace harrow::sql {

const pb::Schema::Field* SavedField(const pb::Schema& schema, const pb::Column& column) {
  const auto found = std::ranges::find_if(schema.fields(), [&](const pb::Schema::Field& it) {
    return it.family() == column.family() && it.qualifier() == column.qualifier();
  });
  return found == schema.fields().end() ? nullptr : &*found;
}

Declared DeclaredOf(const pb::Schema::Field& field) {
  const bool untyped =
      field.kind() == pb::Schema::UNKNOWN || (field.kind() == pb::Schema::TEXT && !field.given());
  return {.name = field.qualifier(),
          .type = untyped ? "untyped" : absl::AsciiStrToLower(pb::Schema::Kind_Name(field.kind())),
          .bytes = field.bytes(),
          .precision = field.fixed() ? field.whole_digits() + field.scale() : 0,
          .scale = field.fixed() ? field.scale() : 0};
}

std::vector<Declared> KeyPartsOf(const std::vector<const pb::Schema::Field*>& fields) {
  std::vector<Declared> parts;
  for (const pb::Schema::Field* field : fields) {
    if (!parts.empty()) parts.back().until.assign(1, '\0');
    parts.push_back(DeclaredOf(*field));
  }
  return parts;
}

Declaration DeclarationWithKey(const TableInfo& table) {
  Declaration declaration = ParseDeclaration(table.declaration());
  if (!declaration.key.empty() || table.schema.key().empty()) return declaration;
  std::vector<const pb::Schema::Field*> fields;
  for (const pb::Column& column : table.schema.key()) {
    const std::string& name = column.qualifier();
    fields.push_back(SavedField(table.schema, column));
    if (fields.back() == nullptr || name == "rowkey" || name.find(':') != std::string::npos ||
        std::ranges::count(declaration.columns, name, &Declared::name) > 0) {
      return declaration;
    }
  }
  declaration.key = KeyPartsOf(fields);
  declaration.loaded_key = true;
  return declaration;
}

}  // namespace harrow::sql
