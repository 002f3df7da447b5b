#include "arrow/record_batches.h"

#include <map>

#include "base/escape.h"
#include "base/utf8.h"
#include "column/wire_form.h"

namespace harrow::arrow {
namespace {

// Of a record batch, and of a sample.
constexpr size_t kMaxRows = 64 << 10;
constexpr size_t kMaxBytes = 4 << 20;

bool AllUtf8(const Vector& vector, Rows rows) {
  const bool* valid = vector.valid();
  const auto* text = vector.values<std::string_view>();
  // Values that lie end to end are checked in one go, unless one starts inside a character.
  std::string_view run;
  for (const uint16_t row : rows) {
    if (!valid[row] || text[row].empty()) continue;
    if (text[row].begin() == run.end() && (text[row][0] & 0xC0) != 0x80) {
      run = {run.begin(), text[row].end()};
    } else if (!IsUtf8(std::exchange(run, text[row]))) {
      return false;
    }
  }
  return IsUtf8(run);
}

// Widens the field until it holds those rows.
void Widen(ResultField& field, const Vector& vector, Rows rows) {
  if (field.type == Type::kText && !AllUtf8(vector, rows)) field.type = Type::kBytes;
  if (field.type != Type::kExact || field.fixed) return;
  if (vector.narrow() != nullptr && vector.narrow()->scale == 0) return;
  const bool* valid = vector.valid();
  for (const uint16_t row : rows) {
    if (!valid[row]) continue;
    const Decimal& number = vector.values<Decimal>()[row];
    field.scale = std::max(field.scale, number.scale);
    if (number.scale > 0 || number.units != static_cast<int64_t>(number.units)) {
      field.precision = Decimal::kMaxDigits;
    }
  }
}

ResultColumn ColumnOf(const ResultField& field) {
  using To = ResultColumn::Type;
  static const std::map<Type, To> kTypes = {
      {Type::kText, To::kText},       {Type::kBytes, To::kBytes},
      {Type::kBoolean, To::kBoolean}, {Type::kExact, To::kInteger},
      {Type::kReal, To::kDouble},     {Type::kDate, To::kDate},
      {Type::kClock, To::kTimestamp}, {Type::kInstant, To::kTimestampTz}};
  return {Escape(field.label, Whitespace::kKeep),
          field.precision > 0 ? To::kDecimal : kTypes.at(field.type), field.precision, field.scale};
}

}  // namespace

RecordBatches::RecordBatches(ResultStream& result) : result_(result) {
  std::optional<ResultBatch> batch = result.Next();
  std::vector<ResultField> fields = result.fields();
  for (size_t rows = 0; batch; batch = result.Next()) {
    for (size_t i = 0; i < fields.size(); ++i) Widen(fields[i], *batch->columns[i], batch->rows);
    if (result.CanRewind()) continue;
    AppendBatch(batch->columns, batch->rows, sample_);
    rows += batch->rows.size();
    if (rows >= kMaxRows || sample_.size() >= kMaxBytes) break;
  }
  if (result.CanRewind()) result.Rewind();
  unread_ = ByteReader(sample_);
  for (const ResultField& field : fields) {
    schema_.push_back(ColumnOf(field));
    vectors_.emplace_back(EngineType(field.type));
  }
  columns_ = ColumnsOf(vectors_);
  for (const ResultColumn& column : schema_) builders_.emplace_back(column);
}

std::optional<ResultBatch> RecordBatches::Pull() {
  if (unread_.empty()) return result_.Next();
  return ResultBatch{columns_, FirstRows(ReadBatch(unread_, vectors_))};
}

std::optional<RecordBatch> RecordBatches::Next() {
  for (ColumnBuilder& builder : builders_) builder.Clear();
  RecordBatch made;
  for (size_t bytes = 0; made.length < kMaxRows && bytes < kMaxBytes;) {
    const std::optional<ResultBatch> batch = Pull();
    if (!batch) break;
    bytes = 0;
    for (size_t i = 0; i < builders_.size(); ++i) {
      builders_[i].Append(*batch->columns[i], batch->rows);
      bytes += builders_[i].used_bytes();
    }
    made.length += batch->rows.size();
  }
  if (made.length == 0) return {};
  for (const ColumnBuilder& builder : builders_) made.columns.push_back(builder.array());
  return made;
}

}  // namespace harrow::arrow
