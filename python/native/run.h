#pragma once

#include "arrow/batch_view.h"
#include "native/job.h"

namespace harrow::python {

// One run of a statement, as far as it has been read.
class Run : public std::enable_shared_from_this<Run> {
 public:
  // Calls `start` with a client for this run, and waits for the schema. Needs the GIL.
  Run(const Client& client, nb::handle watcher, const std::function<QueryResult(Client&)>& start);

  const std::vector<ResultColumn>& schema() const { return schema_; }

  // Any thread may call it, with or without the GIL. `read` is given the result.
  void Read(const std::function<void(QueryResult&)>& read);

 private:
  Job job_;
  std::vector<ResultColumn> schema_;
  std::mutex mutex_;  // Held while the result is read.
  std::optional<QueryResult> result_;
};

}  // namespace harrow::python
