#include "client/result_sink.h"

namespace harrow::client {

void ResultSink::Pour(ResultStream& result) {
  if (result.fields().empty()) return;
  Begin(LabelsOf(result.fields()));
  Row row(result.fields().size());
  while (const std::optional<ResultBatch> batch = result.Next()) {
    const std::vector<ResultField>& fields = result.fields();
    for (const uint16_t position : batch->rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        row[i] = ShownValue(fields[i].type, batch->columns[i]->Get(position));
      }
      Add(row);
    }
  }
}

}  // namespace harrow::client
