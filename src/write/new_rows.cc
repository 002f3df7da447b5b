#include "write/new_rows.h"

#include "base/escape.h"
#include "host/row_spool.h"

namespace harrow::write {

void NewRows::Add(std::span<const TypedValue> values) {
  std::string key;
  try {
    if (has_key_) key = destination_.KeyOf(values);
    if (!has_key_) made_up_keys_.AppendTo(key, count_);
    std::vector<Mutation>& cells = destination_.CellsOf(key, values);
    const auto is_marker = [](const Mutation& it) { return it.cell.type != CellType::kPut; };
    if (std::ranges::all_of(cells, is_marker)) AddEmptyRowCell(family_, key, cells);
    if (!clears_ || !has_key_) std::erase_if(cells, is_marker);
    record_.clear();
    AppendCells(record_, cells);
  } catch (const Error& error) {
    Fail(error.code(), "row {}: {}; nothing was written", count_ + 1, error.what());
  }
  sorter_.Add({key, record_});
  ++count_;
}

void NewRows::AddAll(ResultStream& result, std::optional<ResultBatch> batch) {
  std::vector<TypedValue> values(result.fields().size());
  for (; batch; batch = result.Next()) {
    for (const uint16_t row : batch->rows) {
      for (size_t i = 0; i < values.size(); ++i) {
        values[i] = {result.fields()[i].type, batch->columns[i]->Get(row)};
      }
      Add(values);
    }
  }
}

void NewRows::ForEach(const std::function<void(RowMutations)>& visit) {
  std::string last_key;
  std::vector<Mutation> cells;
  sorter_.ForEach([&](const Sorter::Record& record) {
    if (record.key == last_key) {
      Fail(Code::kInvalid, "the key {} is repeated, so one row would be lost; nothing was written",
           Quote(last_key));
    }
    last_key = record.key;
    ByteReader in(record.data);
    ReadCells(in, record.key, cells);
    visit(cells);
  });
}

}  // namespace harrow::write
