#include "load/staged_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <chrono>

#include "base/byte_reader.h"
#include "base/escape.h"
#include "base/names.h"

namespace harrow::load {
namespace {

// Keys that are made up begin with the time of their load, so a later load's come after.
std::string KeyPrefix() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:014x}-",
                     std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

// The columns that the options name, and so the header must have.
std::vector<std::string> NamedColumns(const StagingOptions& options) {
  std::vector<std::string> named = options.key;
  for (const auto& [column, kind] : options.types) named.push_back(column);
  for (const auto& [column, form] : options.binary) named.push_back(column);
  return named;
}

}  // namespace

StagedFile::StagedFile(const InputFile& file, StagingOptions options)
    : options_(std::move(options)),
      records_(Records::Open(file, NamedColumns(options_))),
      schema_(options_.saved.value_or(pb::Schema())),
      key_prefix_(KeyPrefix()) {
  for (int i = 0; i < schema_.fields_size(); ++i) {
    const pb::Schema::Field& field = schema_.fields(i);
    if (field.family() == options_.family) field_positions_.emplace(field.qualifier(), i);
  }
  // The user's types come before the file's, and so do those of the table that it is added to.
  for (const auto& [column, type] : records_->Types()) {
    if (!options_.binary.contains(column) && !field_positions_.contains(column)) {
      options_.types.emplace(column, type);
    }
  }
  for (const std::string& column : options_.key) {
    key_positions_.push_back(records_->Position(column));
  }
  const auto find_named = [&] {
    for (const std::string& column : NamedColumns(options_)) records_->Position(column);
  };
  if (records_->HasHeader()) find_named();
  AddNewColumns();
  Fields fields;
  while (records_->Next(fields)) AddRecord(fields);
  find_named();
  AddNewColumns();
  StagedColumn::Settle(columns_, records_->Separator(), file);
  CheckSorted();
  for (const StagedColumn& column : columns_) {
    if (!column.name().empty()) column.SaveType(FieldOf(column.name()));
  }
  if (lone_quotes_line_ > 0 && columns_[0].kind() == pb::Schema::TEXT) {
    records_->file().Refuse(lone_quotes_line_,
                            "in a result of one column, \"\" may be NULL or empty text; --null '' "
                            "takes it as NULL, and a second column tells them apart");
  }
}

void StagedFile::AddNewColumns() {
  for (size_t i = columns_.size(); i < columns().size(); ++i) {
    const std::string& name = columns()[i];
    columns_.emplace_back(records_->file(), name, options_,
                          name.empty() ? pb::Schema::Field() : FieldOf(name),
                          std::ranges::count(key_positions_, i) > 0, records_->options().escaped);
  }
}

pb::Schema::Field& StagedFile::FieldOf(const std::string& column) {
  const auto [place, added] = field_positions_.try_emplace(column, schema_.fields_size());
  if (!added) return *schema_.mutable_fields(place->second);
  pb::Schema::Field& field = *schema_.add_fields();
  field.set_family(options_.family);
  field.set_qualifier(column);
  return field;
}

// A sorted record is the line's number, then for each column that was known by then its field's
// size plus one, or 0 for NULL, and its bytes.
void StagedFile::AddRecord(const Fields& fields) {
  const TextFile& file = records_->file();
  AddNewColumns();
  MakeKey(fields);
  record_.clear();
  AppendVLong(record_, file.line());
  for (size_t i = 0; i < fields.size(); ++i) {
    AppendVarint(record_, IsNull(fields[i]) ? 0 : fields[i].size() + 1);
    record_ += fields[i];
    if (fields[i].empty()) continue;
    if (columns()[i].empty()) {
      file.Refuse(fmt::format("field {} has no name in the header{}", i + 1,
                              rows_ > 0 ? "" : "; see --header-line"));
    }
    if (key_.size() + columns()[i].size() + fields[i].size() > kMaxValueBytes) {
      file.Refuse(fmt::format("column {} passes the limit of {} MiB for a cell",
                              Quote(columns()[i]), kMaxCellBytes >> 20));
    }
    columns_[i].See(fields[i]);
  }
  if (records_->HasHeader() && fields.size() == 1 && fields[0].empty() && !IsNull(fields[0])) {
    lone_quotes_line_ = file.line();
  }
  sorter_.Add({key_, record_});
  ++rows_;
}

uint64_t StagedFile::Unpack(std::string_view record, Fields& fields) const {
  ByteReader in(record);
  const auto line = static_cast<uint64_t>(in.VLong());
  fields.resize(columns_.size());
  for (std::string_view& field : fields) {
    const size_t size = in.empty() ? 0 : in.Varint();
    field = size == 0 ? std::string_view() : in.Bytes(size - 1);
  }
  return line;
}

void StagedFile::MakeKey(const Fields& fields) {
  key_.clear();
  if (key_positions_.empty()) {
    fmt::format_to(std::back_inserter(key_), "{}{:010}", key_prefix_, rows_);
    return;
  }
  for (const size_t position : key_positions_) (key_ += fields[position]) += '\0';
  key_.pop_back();
  try {
    CheckRowKey(key_);
  } catch (const Error& error) {
    records_->file().Refuse(error.what());
  }
}

void StagedFile::CheckSorted() {
  const bool doubtful = std::ranges::any_of(columns_, &StagedColumn::doubtful);
  if (key_positions_.empty() && !doubtful) return;
  std::string last_key;
  uint64_t last_line = 0;
  Fields fields;
  uint64_t done = 0;
  sorter_.ForEach([&](const Sorter::Record& record) {
    records_->Report("checking", done++, rows_);
    const uint64_t line = Unpack(record.data, fields);
    if (record.key == last_key) {
      Fail(Code::kInvalid,
           "{}, {}s {} and {}: the key {} is repeated, so one row would be lost; add columns to "
           "--key, or leave it out",
           records_->file().name(), records_->file().unit(), std::min(line, last_line),
           std::max(line, last_line), Quote(last_key));
    }
    last_key = record.key;
    last_line = line;
    for (size_t i = 0; i < fields.size(); ++i) {
      if (columns_[i].doubtful() && !fields[i].empty()) columns_[i].Check(fields[i], line);
    }
  });
}

void StagedFile::ForEachRow(const std::function<void(RowMutations)>& visit) {
  const bool clear_empty = options_.saved && !key_positions_.empty();
  std::map<std::string_view, size_t> by_name;
  for (size_t i = 0; i < columns_.size(); ++i) by_name[columns()[i]] = i;
  by_name.erase("");
  const std::vector<std::pair<std::string_view, size_t>> order(by_name.begin(), by_name.end());
  std::vector<Mutation> row;
  Fields fields;
  uint64_t done = 0;
  sorter_.ForEach([&](const Sorter::Record& record) {
    records_->Report("writing", done++, rows_);
    row.clear();
    Unpack(record.data, fields);
    for (const auto& [name, i] : order) {
      Cell cell{record.key, name, fields[i].empty() ? fields[i] : columns_[i].Stored(fields[i])};
      if (IsNull(cell.value)) {
        cell = {.row = record.key, .qualifier = name, .value = "", .type = CellType::kDeleteColumn};
      }
      if (cell.type == CellType::kPut || clear_empty) row.push_back({options_.family, cell});
    }
    if (row.empty()) row.push_back({options_.family, {record.key, kEmptyRowQualifier, ""}});
    visit(row);
  });
}

}  // namespace harrow::load
