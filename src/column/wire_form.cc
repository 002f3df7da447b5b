#include "column/wire_form.h"

#include <bit>
#include <numeric>

#include "base/allowance.h"
#include "base/bytes.h"
#include "column/simd.h"

namespace harrow {
namespace {

// Any other form is its pb::Type.
constexpr uint8_t kNarrowForm = 4;
constexpr uint8_t kCodedForm = 5;

[[noreturn]] void FailBatch() { Fail(Code::kCorrupt, "a reply does not fit the query"); }

char* Extend(std::string& out, size_t size) {
  out.resize(out.size() + size);
  return &out[out.size() - size];
}

size_t PackedBytes(size_t count, size_t width) {
  return width == 0 ? 0 : (count - 1) * width + sizeof(uint64_t);
}

void Pack(std::span<const int64_t> numbers, Bounds bounds, std::string& out) {
  const auto base = static_cast<uint64_t>(bounds.least);
  const size_t width = (std::bit_width(static_cast<uint64_t>(bounds.greatest) - base) + 7) / 8;
  char* at = Extend(out, sizeof base + 1 + PackedBytes(numbers.size(), width));
  at = StoreNative(StoreNative(at, base), static_cast<uint8_t>(width));
  if (width == 0) return;
  for (const int64_t number : numbers) {
    StoreNative(at, static_cast<uint64_t>(number) - base);
    at += width;
  }
}

// `number` gives that of a row that is not NULL. A NULL gets `for_null` or, with none, the base.
// `valid` is null if no row is NULL.
void Pack(Rows rows, const bool* valid, std::string& out, auto number,
          std::optional<int64_t> for_null = {}) {
  PerRow<int64_t> numbers;
  Bounds bounds;
  if (valid == nullptr) {
    for (size_t i = 0; i < rows.size(); ++i) {
      bounds.Add(numbers[i] = static_cast<int64_t>(number(rows[i])));
    }
    return Pack(std::span(numbers).first(rows.size()), bounds, out);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    if (valid[rows[i]]) bounds.Add(numbers[i] = static_cast<int64_t>(number(rows[i])));
  }
  const int64_t filler = for_null.value_or(bounds.least <= bounds.greatest ? bounds.least : 0);
  bounds.Add(filler);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!valid[rows[i]]) numbers[i] = filler;
  }
  Pack(std::span(numbers).first(rows.size()), bounds, out);
}

// Gives `take` each row and its number.
void Unpack(ByteReader& in, size_t count, auto take) {
  const auto base = in.Native<uint64_t>();
  const size_t width = in.Byte();
  if (width > sizeof(uint64_t)) FailBatch();
  constexpr std::array<char, sizeof(uint64_t)> kZeros{};
  const char* at = width == 0 ? kZeros.data() : in.Bytes(PackedBytes(count, width)).data();
  const uint64_t mask = width == sizeof(uint64_t) ? UINT64_MAX : (uint64_t{1} << (8 * width)) - 1;
  for (size_t row = 0; row < count; ++row, at += width) {
    take(row, static_cast<int64_t>(base + (LoadNative<uint64_t>(at) & mask)));
  }
}

// Returns `valid`, or null if no row is NULL.
const bool* AppendValidity(const bool* valid, Rows rows, std::string& out) {
  const bool all = simd::Chosen().count_true(valid, EndOf(rows)) == EndOf(rows) ||
                   std::ranges::all_of(rows, [valid](uint16_t row) { return valid[row]; });
  out += all ? '\0' : '\1';
  if (all) return nullptr;
  auto* bits = reinterpret_cast<uint8_t*>(Extend(out, (rows.size() + 7) / 8));
  for (size_t i = 0; i < rows.size(); ++i) bits[i / 8] |= valid[rows[i]] ? 1 << (i % 8) : 0;
  return valid;
}

void ReadValidity(ByteReader& in, size_t count, bool* valid) {
  std::fill_n(valid, count, true);
  if (in.Byte() == 0) return;
  const std::string_view bits = in.Bytes((count + 7) / 8);
  for (size_t row = 0; row < count; ++row) valid[row] = (bits[row / 8] >> (row % 8) & 1) != 0;
}

// Returns the size of the text, which is added to `before`.
size_t AppendText(const Vector& column, Rows rows, const bool* valid, size_t before,
                  std::string& out) {
  const auto* text = column.values<std::string_view>();
  size_t size = 0;
  for (const uint16_t row : rows) size += valid == nullptr || valid[row] ? text[row].size() : 0;
  Allowance::CheckText(before + size);
  Pack(
      rows, valid, out, [text](uint16_t row) { return text[row].size(); }, 0);
  JoinText(column, rows, Extend(out, size));
  return size;
}

bool IsWorthCoding(const Vector& column, Rows rows) {
  return column.type() == pb::TEXT && column.dictionary() != nullptr &&
         column.dictionary()->size * 4 <= rows.size();
}

// Only the entries that those rows use are sent: the others may be of rows that must not be seen.
// It writes the validity too, and returns the size that the rows' text would have.
size_t AppendCoded(const Vector& column, Rows rows, size_t before, std::string& out) {
  const Dictionary& dictionary = *column.dictionary();
  const uint16_t* codes = dictionary.codes;
  const bool* has_value = dictionary.entries->valid();
  const auto* entries = dictionary.entries->values<std::string_view>();
  PerRow<uint32_t> sizes;
  for (size_t code = 0; code < dictionary.size; ++code) {
    sizes[code] = has_value[code] ? entries[code].size() : 0;
  }
  PerRow<bool> met{};
  size_t size = 0;
  for (const uint16_t row : rows) {
    met[codes[row]] = true;
    size += sizes[codes[row]];
  }
  Allowance::CheckText(before + size);

  PerRow<uint16_t> used;
  PerRow<uint16_t> places;
  uint16_t count = 0;
  bool any_null = false;
  for (size_t code = 0; code < dictionary.size; ++code) {
    any_null = any_null || (met[code] && !has_value[code]);
    if (met[code] && has_value[code]) used[places[code] = count++] = code;
  }
  if (!any_null) out += '\0';  // The column need not be made flat to say so.
  const bool* valid = any_null ? AppendValidity(column.valid(), rows, out) : nullptr;
  AppendVarint(out, count);
  if (count > 0) AppendText(*dictionary.entries, {used.data(), count}, nullptr, 0, out);
  Pack(rows, valid, out, [&places, codes](uint16_t row) { return places[codes[row]]; });
  return size;
}

void AppendNumbers(const Vector& column, Rows rows, const bool* valid, std::string& out) {
  const auto pack = [&](auto number) { Pack(rows, valid, out, number); };
  if (const Narrow* narrow = column.narrow()) {
    out += static_cast<char>(narrow->scale);
    pack([units = narrow->units](uint16_t row) { return units[row]; });
  } else if (column.type() == pb::DECIMAL) {
    const auto* wide = column.values<Decimal>();
    pack([wide](uint16_t row) { return wide[row].scale; });
    pack([wide](uint16_t row) { return wide[row].units; });
    pack([wide](uint16_t row) { return wide[row].units >> 64; });
  } else if (column.type() == pb::DOUBLE) {
    pack([reals = column.values<double>()](uint16_t row) {
      return std::bit_cast<int64_t>(reals[row]);
    });
  } else {
    pack([truths = column.values<bool>()](uint16_t row) { return truths[row]; });
  }
}

int CheckedScale(int64_t scale) {
  if (scale < 0 || scale > Decimal::kMaxDigits) FailBatch();
  return static_cast<int>(scale);
}

void ReadNarrow(ByteReader& in, size_t count, Vector& out) {
  const auto [units, valid] = out.WriteNarrow();
  ReadValidity(in, count, valid);
  const int scale = CheckedScale(in.Byte());
  Bounds bounds;
  Unpack(in, count, [&, units = units](size_t row, int64_t it) { bounds.Add(units[row] = it); });
  out.SetScale(scale, bounds);
}

void ReadValues(ByteReader& in, size_t count, std::string_view* text) {
  PerRow<uint32_t> sizes;
  Unpack(in, count, [&sizes](size_t row, int64_t it) { sizes[row] = static_cast<uint32_t>(it); });
  const size_t total = std::accumulate(sizes.begin(), sizes.begin() + count, size_t{0});
  const char* at = in.Bytes(total).data();
  for (size_t row = 0; row < count; at += sizes[row++]) text[row] = {at, sizes[row]};
}

void ReadCoded(ByteReader& in, size_t count, Vector& out) {
  const Slots<std::string_view> slots = out.Write<std::string_view>();
  ReadValidity(in, count, slots.valid);
  const size_t size = in.Varint();
  if (size > kBatchRows) FailBatch();
  PerRow<std::string_view> entries;
  if (size > 0) ReadValues(in, size, entries.data());
  Unpack(in, count, [&](size_t row, int64_t it) {
    slots.values[row] = entries[static_cast<uint64_t>(it) % kBatchRows];
  });
}

void ReadValues(ByteReader& in, size_t count, Decimal* wide) {
  Unpack(in, count, [wide](size_t row, int64_t it) { wide[row].scale = CheckedScale(it); });
  Unpack(in, count,
         [wide](size_t row, int64_t it) { wide[row].units = static_cast<uint64_t>(it); });
  Unpack(in, count, [wide](size_t row, int64_t it) { wide[row].units |= Int128{it} << 64; });
}

void ReadValues(ByteReader& in, size_t count, double* reals) {
  Unpack(in, count, [reals](size_t row, int64_t it) { reals[row] = std::bit_cast<double>(it); });
}

void ReadValues(ByteReader& in, size_t count, bool* truths) {
  Unpack(in, count, [truths](size_t row, int64_t it) { truths[row] = it != 0; });
}

}  // namespace

void JoinText(const Vector& column, Rows rows, char* out) {
  const bool* valid = column.valid();
  const auto* text = column.values<std::string_view>();
  // Values often lie end to end already, and are then copied in one go.
  std::string_view run;
  for (; !rows.empty(); rows = rows.subspan(1)) {
    if (!valid[rows[0]]) continue;
    const std::string_view value = text[rows[0]];
    if (!run.empty() && value.begin() != run.end()) break;
    run = {run.empty() ? value.begin() : run.begin(), value.end()};
  }
  out = CopyBytes(out, run);
  for (const uint16_t row : rows) {
    if (valid[row]) out = CopyBytes(out, text[row]);
  }
}

void AppendBatch(Columns columns, Rows rows, std::string& out) {
  if (rows.empty()) return;
  AppendVarint(out, rows.size());
  AppendVarint(out, columns.size());
  size_t text_bytes = 0;
  for (const Vector* column : columns) {
    if (IsWorthCoding(*column, rows)) {
      out += static_cast<char>(kCodedForm);
      text_bytes += AppendCoded(*column, rows, text_bytes, out);
      continue;
    }
    out += static_cast<char>(column->narrow() != nullptr ? kNarrowForm : int{column->type()});
    const bool* valid = AppendValidity(column->valid(), rows, out);
    if (column->type() == pb::TEXT) {
      text_bytes += AppendText(*column, rows, valid, text_bytes, out);
    } else {
      AppendNumbers(*column, rows, valid, out);
    }
  }
}

size_t ReadBatch(ByteReader& in, std::span<Vector> out) {
  const size_t count = in.Varint();
  if (count == 0 || count > kBatchRows || in.Varint() != out.size()) FailBatch();
  for (Vector& column : out) {
    const uint8_t form = in.Byte();
    if ((form == kNarrowForm  ? int{pb::DECIMAL}
         : form == kCodedForm ? int{pb::TEXT}
                              : form) != column.type()) {
      FailBatch();
    }
    if (form == kNarrowForm || form == kCodedForm) {
      form == kNarrowForm ? ReadNarrow(in, count, column) : ReadCoded(in, count, column);
      continue;
    }
    WithType(column.type(), [&]<class T>(T) {
      const Slots<T> slots = column.Write<T>();
      ReadValidity(in, count, slots.valid);
      ReadValues(in, count, slots.values);
    });
    column.TryNarrow(FirstRows(count));
  }
  return count;
}

void ForEachTextRow(std::string_view batches, size_t columns,
                    const std::function<void(std::span<const std::string_view>)>& visit) {
  std::vector<Vector> vectors;
  while (vectors.size() < columns) vectors.emplace_back(pb::TEXT);
  std::vector<std::string_view> fields(columns);
  for (ByteReader in(batches); !in.empty();) {
    for (const uint16_t row : FirstRows(ReadBatch(in, vectors))) {
      std::ranges::transform(vectors, fields.begin(), [row](const Vector& it) {
        return it.valid()[row] ? it.values<std::string_view>()[row] : std::string_view();
      });
      visit(fields);
    }
  }
}

void ForEachCell(std::string_view batches,
                 const std::function<void(std::string_view family, const Cell&)>& visit) {
  std::vector<Vector> fields(kCellColumns.begin(), kCellColumns.end());
  for (ByteReader in(batches); !in.empty();) {
    for (const uint16_t row : FirstRows(ReadBatch(in, fields))) {
      const auto text = [&](size_t field) { return fields[field].values<std::string_view>()[row]; };
      const auto time = static_cast<int64_t>(fields[3].values<Decimal>()[row].units);
      visit(text(1), {.row = text(0), .qualifier = text(2), .value = text(4), .timestamp = time});
    }
  }
}

}  // namespace harrow
