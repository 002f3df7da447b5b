#pragma once

#include <memory>
#include <string>

#include "embedded/store.h"
#include "hbase/session.h"

namespace harrow::admin {

// Where tables are.
struct Place {
  enum class Kind { kStore, kHBase, kHFiles };

  Kind kind = Kind::kStore;
  std::string where;
  hbase::Login login = {};
};

// Serves one request at a time.
class Connection {
 public:
  explicit Connection(const Place& place, embedded::TriggerWatch watch = {});

  Cluster& cluster() { return *cluster_; }
  hbase::Session* session() { return session_.get(); }  // Null but on HBase.

  // The same, but a store must have the table.
  hbase::Session* SessionFor(const std::string& table) {
    if (!session_) cluster_->Open(table);
    return session();
  }

  void SetDeadline(Deadline deadline) {
    if (session_) session_->rpc.set_deadline(deadline);
  }

 private:
  std::unique_ptr<hbase::Session> session_;
  std::unique_ptr<Cluster> cluster_;
};

}  // namespace harrow::admin
