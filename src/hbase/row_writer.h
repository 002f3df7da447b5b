#pragma once

#include <set>
#include <string>
#include <vector>

#include "hbase/session.h"
#include "host/rejections.h"

namespace harrow::hbase {

// Sends rows to a table in batches. A batch may be sent twice, which puts and deletes can bear.
class RowWriter {
 public:
  RowWriter(Session& session, std::string table) : session_(session), table_(std::move(table)) {}

  // Rows must come in key order.
  void Add(RowMutations row);

  // Returns when all that was added is written.
  void SendWaiting();

  // The same, and then throws if triggers have rejected any of it.
  void Flush();

 private:
  void SendAll(std::vector<pb::Mutation>& waiting);
  void Send(std::vector<pb::Mutation>& waiting, const Shard& region);
  bool NoteRejection(const pb::MultiAnswer::Outcome& outcome, const std::string& row);

  Session& session_;
  std::string table_;
  std::vector<pb::Mutation> puts_;
  std::vector<pb::Mutation> markers_;
  std::set<std::string> rejected_;  // Since the last batch.
  Rejections rejections_;
  size_t waiting_bytes_ = 0;
};

}  // namespace harrow::hbase
