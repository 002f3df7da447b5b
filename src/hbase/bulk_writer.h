#pragma once

#include <mutex>

#include "hbase/session.h"
#include "host/row_spool.h"

namespace harrow::hbase {

// Writes many rows to a table: as HFiles through its shim, or else as puts. Each server gets its
// rows from a thread of its own.
class BulkWriter {
 public:
  // `check` is called before each part is sent, and throws to stop the work.
  BulkWriter(Session& session, std::string table, LoadWatch watch, std::function<void()> check = {})
      : session_(session),
        table_(std::move(table)),
        watch_(std::move(watch)),
        check_(std::move(check)) {}

  // Whether there are enough to be worth a file.
  static bool IsLarge(const RowSpool& rows);

  void Write(const RowSpool& rows);

  // Says how the rows were written, unless they were few. Then throws if triggers have rejected
  // any.
  void Finish();

 private:
  struct Stretch;

  void WriteStretch(Stretch& stretch);
  bool Upload(Stretch& stretch, const Shard& region, const KeyRange& range);
  void Put(Stretch& stretch, const KeyRange& range);
  std::string Take(Stretch& stretch, const RowSpool::Part& part, const KeyRange& range);

  Session& session_;
  std::string table_;
  LoadWatch watch_;
  std::function<void()> check_;
  Rejections rejections_;

  std::mutex mutex_;  // Guards all below, and the calls of `watch_` and `check_`.
  std::exception_ptr failure_;
  std::optional<std::string> why_puts_;
  bool any_file_ = false;
  uint64_t sent_rows_ = 0;
  uint64_t all_rows_ = 0;
};

// Keys that cut a new table into regions which suit those rows.
std::vector<std::string> SplitsFor(Session& session, const RowSpool& rows);

}  // namespace harrow::hbase
