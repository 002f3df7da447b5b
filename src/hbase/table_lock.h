#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

#include "hbase/session.h"

namespace harrow::hbase {

// Keeps Harrow's changes to one table apart. The lock is a cell of the catalog, which its holder
// changes every second. One that stands still for ten is taken over, so no clocks need agree.
//
// A user who may not write the catalog goes without, as does everyone while that is disabled.
class TableLock {
 public:
  // Waits for it, within the session's deadline.
  TableLock(Session& session, std::string table);
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;
  ~TableLock();

  const std::string& table() const { return table_; }

  // Throws kIo if it has been taken over. It asks the catalog only if it has not done so lately.
  void Check();

 private:
  bool Acquire();
  void Renew();

  Session session_;  // Its own, because it has its own deadlines.
  std::string table_;
  std::string owner_;
  std::mutex mutex_;  // Guards the session and these.
  std::string value_;
  uint64_t beats_ = 0;
  std::atomic<Clock::time_point> sure_until_ = Clock::time_point::max();
  std::jthread heart_;
};

}  // namespace harrow::hbase
