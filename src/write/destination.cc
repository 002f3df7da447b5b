#include "write/destination.h"

#include "base/escape.h"
#include "base/names.h"
#include "client/star.h"
#include "client/unknown_column.h"
#include "expr/query.h"
#include "load/staged_file.h"
#include "sql/sql_text.h"
#include "write/row_key.h"

namespace harrow::write {
namespace {

std::string NameOf(const pb::Column& column) { return column.family() + ":" + column.qualifier(); }

// Phoenix stores only its UNSIGNED types as Java does.
bool IsJavaNumber(const sql::Declared& item) {
  return item.binary && sql::Among(item.type, {"long", "int", "short", "byte", "float", "double"});
}

void CheckUnsigned(const sql::Declared& item, const TypedValue& given, const std::string& bytes) {
  if (IsJavaNumber(item) && (bytes[0] < 0) != item.descending) {
    FailMisfit(item, given, "in a table of Phoenix's that is UNSIGNED");
  }
}

// It takes the place of any other mutation of its column.
void PutInPlace(const Mutation& put, std::vector<Mutation>& cells) {
  const auto place = [](const Mutation& it) { return std::pair(it.family, it.cell.qualifier); };
  const auto same = std::ranges::equal_range(cells, place(put), {}, place);
  cells.insert(cells.erase(same.begin(), same.end()), put);
}

}  // namespace

void AddEmptyRowCell(std::string_view family, std::string_view row, std::vector<Mutation>& cells) {
  PutInPlace({family, {row, load::kEmptyRowQualifier, ""}}, cells);
}

Destination::Destination(const TableInfo& table, const std::vector<std::string>& names)
    : table_(table), types_(names.size(), Type::kText) {
  for (size_t source = 0; source < names.size(); ++source) {
    const sql::RowBinder::Place place = names_.Locate(names[source]);
    if (place.column) {
      if (client::HasColumnList(table) && !names_.Knows(place.name) &&
          place.name.find(':') == std::string::npos) {
        Fail(Code::kInvalid, "table {} has no column {}; to add one, write {}:{}",
             Quote(table.name), Quote(place.name), Escape(sql::SqlName(place.column->family())),
             Escape(sql::SqlName(place.name)));
      }
      AddCell(*place.column, place.declared, source);
    } else if (place.key_part ? key_parts_[*place.key_part] : row_key_) {
      Fail(Code::kInvalid, "{} is given twice", Quote(place.name));
    } else if (place.key_part) {
      AddKeyPart(*place.key_part, source);
    } else {
      row_key_ = source;
    }
  }
  Finish();
}

Destination::Destination(const TableInfo& table, size_t count, std::optional<size_t> row_key)
    : table_(table), types_(count, Type::kText), row_key_(row_key) {
  auto field = table.schema.fields().begin();
  for (size_t source = 0; source < count; ++source) {
    if (source == row_key) continue;
    const auto part = std::ranges::find(declaration_.key, field->qualifier(), &sql::Declared::name);
    part != declaration_.key.end()
        ? AddKeyPart(part - declaration_.key.begin(), source)
        : AddCell(expr::ColumnNamed(field->family(), field->qualifier()), nullptr, source);
    ++field;
  }
  Finish();
}

// `load` keeps a cell beside each part of a key, and programs may read it.
void Destination::AddKeyPart(size_t part, size_t source) {
  const sql::Declared& declared = declaration_.key[part];
  key_parts_[part] = source;
  const auto& fields = table_.schema.fields();
  const auto twin = std::ranges::find(fields, declared.name, &pb::Schema::Field::qualifier);
  if (twin != fields.end()) {
    const pb::Column column = expr::ColumnNamed(twin->family(), twin->qualifier());
    AddCell(column, nullptr, source);
    if (cells_.back().only_bytes) cells_.pop_back();
  }
  types_[source] = TypeOf(declared);
}

void Destination::AddCell(const pb::Column& column, const sql::Declared* declared, size_t source) {
  TargetCell cell{column, {.name = NameOf(column), .type = "untyped"}, source};
  if (declared != nullptr) {
    cell.type = *declared;
  } else if (const pb::Schema::Field* saved = sql::SavedField(table_.schema, column)) {
    cell.type = sql::DeclaredOf(*saved);
  }
  const std::string name = Quote(cell.type.name);
  if (cell.type.path || cell.type.phoenix_field) {
    Fail(Code::kUnsupported, "{} is a FIELD, and only the whole of {} can be written", name,
         Quote(NameOf(column)));
  }
  if (cell.type.type == "ordered_blob") {
    Fail(Code::kUnsupported, "{} is an ordered_blob, which has two forms, so it cannot be written",
         name);
  }
  if (cell.type.type == "phoenix_char" && cell.type.width == 0) {
    Fail(Code::kInvalid, "{} is padded, so to be written it must be declared with its WIDTH", name);
  }
  cell.only_bytes = declared == nullptr &&
                    std::ranges::any_of(declaration_.columns, [&](const sql::Declared& it) {
                      return it.binary && client::SameColumn(names_.FindColumn(it.column), column);
                    });
  types_[source] = TypeOf(cell.type);
  cells_.push_back(std::move(cell));
}

void Destination::Finish() {
  std::ranges::stable_sort(cells_, {}, [](const TargetCell& it) {
    return std::tie(it.column.family(), it.column.qualifier());
  });
  const auto twin = std::ranges::adjacent_find(cells_, client::SameColumn, &TargetCell::column);
  if (twin != cells_.end()) {
    Fail(Code::kInvalid, "{} would be written twice, as {} and as {}; list each column once",
         Quote(NameOf(twin->column)), Quote(twin[0].type.name), Quote(twin[1].type.name));
  }
  bytes_.resize(cells_.size());
  most_digits_.resize(cells_.size());
  if (declaration_.marker) marker_ = names_.FindColumn(*declaration_.marker);
}

bool Destination::IsInKey(size_t source) const {
  return row_key_ == source || std::ranges::count(key_parts_, source) > 0;
}

bool Destination::HasKey() const {
  const auto missing = std::ranges::find(key_parts_, std::optional<size_t>());
  const bool any_part = std::ranges::any_of(key_parts_, &std::optional<size_t>::has_value);
  if (row_key_ && any_part) Fail(Code::kInvalid, "give rowkey or its parts, but not both");
  if (row_key_ || key_parts_.empty()) return row_key_.has_value();
  if (missing != key_parts_.end()) {
    Fail(Code::kInvalid, "the rows lack {}, which is a part of the key",
         Quote(declaration_.key[missing - key_parts_.begin()].name));
  }
  if (!declaration_.salts.empty() && !declaration_.salt_hash) {
    Fail(Code::kInvalid,
         "the salt's hash is not known, so a row could land in the wrong bucket; declare its HASH, "
         "or give the whole rowkey");
  }
  return true;
}

std::string Destination::KeyOf(std::span<const TypedValue> values) const {
  std::string key;
  if (row_key_) {
    if (values[*row_key_].is_null()) Fail(Code::kInvalid, "rowkey cannot be NULL");
    key = StoredBytes({.name = "rowkey", .type = "text"}, values[*row_key_]);
  } else {
    std::vector<TypedValue> parts;
    for (size_t i = 0; i < key_parts_.size(); ++i) {
      const TypedValue& part = parts.emplace_back(values[key_parts_[i].value()]);
      if (!declaration_.marker || part.is_null() || !IsJavaNumber(declaration_.key[i])) continue;
      CheckUnsigned(declaration_.key[i], part, StoredBytes(declaration_.key[i], part));
    }
    key = MakeRowKey(declaration_, parts);
  }
  CheckRowKey(key);
  return key;
}

std::vector<Mutation>& Destination::CellsOf(std::string_view row,
                                            std::span<const TypedValue> values) {
  row_.clear();
  for (size_t i = 0; i < cells_.size(); ++i) {
    const TargetCell& cell = cells_[i];
    const TypedValue& value = values[cell.source];
    Cell& made =
        row_.emplace_back(Mutation{cell.column.family(), {row, cell.column.qualifier(), ""}}).cell;
    if (value.is_null()) {
      made.type = CellType::kDeleteColumn;
      continue;
    }
    if (cell.only_bytes && EngineType(value.type) != pb::TEXT) {
      Fail(Code::kInvalid, "{} is declared BINARY, so write it by its declared name, or give bytes",
           Quote(NameOf(cell.column)));
    }
    made.value = bytes_[i] = StoredBytes(cell.type, value);
    if (declaration_.marker) CheckUnsigned(cell.type, value, bytes_[i]);
    if (row.size() + made.qualifier.size() + made.value.size() > kMaxValueBytes) {
      Fail(Code::kInvalid, "{} passes the limit of {} MiB for a cell", Quote(cell.type.name),
           kMaxCellBytes >> 20);
    }
    if (cell.type.binary || TypeOf(cell.type) != Type::kExact) continue;
    const Decimal number = Decimal::Parse(made.value).value_or(Decimal());
    auto& [whole, scale] = most_digits_[i];
    whole = std::max(whole, number.WholeDigits());
    scale = std::max(scale, number.scale);
  }
  if (marker_) PutInPlace({marker_->family(), {row, marker_->qualifier(), "x"}}, row_);
  return row_;
}

bool Destination::WidenTypes(pb::Schema& schema) const {
  constexpr uint32_t kMostDigitsIn64Bits = 19;
  bool matters = false;
  for (pb::Schema::Field& field : *schema.mutable_fields()) {
    const bool exact = field.kind() == pb::Schema::INTEGER || field.kind() == pb::Schema::DECIMAL;
    const auto cell = std::ranges::find_if(cells_, [&](const TargetCell& it) {
      return it.column.family() == field.family() && it.column.qualifier() == field.qualifier();
    });
    if (!exact || field.fixed() || cell == cells_.end()) continue;
    const auto [whole, scale] = most_digits_[cell - cells_.begin()];
    matters = matters || std::cmp_greater(scale, field.scale()) ||
              std::cmp_greater(whole, std::max(field.whole_digits(), kMostDigitsIn64Bits));
    field.set_whole_digits(std::max<uint32_t>(field.whole_digits(), whole));
    field.set_scale(std::max<uint32_t>(field.scale(), scale));
  }
  return matters;
}

}  // namespace harrow::write
