#include "plugin/row_passer.h"

namespace harrow::plugin {

void RowPasser::Arrange(const pipeline::Batch& batch) {
  const std::vector<const Vector*> outputs = batch.Outputs();
  const size_t width = outputs.size();
  columns_.resize(kBatchRows * width);
  for (size_t column = 0; column < width; ++column) {
    const auto* values = outputs[column]->values<std::string_view>();
    const bool* valid = outputs[column]->valid();
    for (const uint16_t row : batch.rows()) {
      columns_[row * width + column] = valid[row] ? pipeline::BytesOf(values[row]) : harrow_bytes{};
    }
  }
  harrow_row* out = rows_.data();
  for (const uint16_t row : batch.rows()) {
    const std::span<const harrow_cell> cells = batch.CellsOf(row);
    *out++ = {pipeline::BytesOf(batch.keys[row]), columns_.data() + row * width, width,
              cells.data(), cells.size()};
  }
}

// Slices start small and grow only while they are quick.
size_t RowPasser::Take(const pipeline::Batch& batch) {
  constexpr std::chrono::milliseconds kQuick{10};
  if (!stopped_) Arrange(batch);
  size_t passed = 0;
  while (passed < batch.rows().size() && !stopped_) {
    const size_t size = std::min(slice_, batch.rows().size() - passed);
    const Deadline quick(kQuick);
    stopped_ = !visit_({&rows_[passed], size}) || end_.passed();
    slice_ = quick.passed() ? (size + 1) / 2 : std::min(2 * slice_, kBatchRows);
    passed += size;
  }
  return passed;
}

}  // namespace harrow::plugin
