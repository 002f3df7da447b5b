#pragma once

#include "api/state.h"
#include "arrow/record_batches.h"
#include "arrow/slabs.h"

namespace harrow::api {

// The request behind a QueryResult.
struct Running {
  explicit Running(std::shared_ptr<State> state);

  // For the command's printers, which take the engine's own batches.
  static ResultStream& StreamOf(QueryResult& result) { return *result.running_->stream; }

  // Runs `read` on the stream, unless an earlier read has failed.
  void Read(const std::function<void()>& read);

  std::atomic<bool> cancelled = false;
  std::mutex mutex;  // Guards the progress.
  Progress progress{"reading"};

  Lease lease;
  std::unique_ptr<ResultStream> stream;
  std::optional<arrow::RecordBatches> batches;
  arrow::Slabs slabs;
  std::exception_ptr failure;
};

}  // namespace harrow::api
