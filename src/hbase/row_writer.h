#pragma once

#include <set>
#include <string>
#include <vector>

#include "hbase/session.h"
#include "host/rejections.h"

namespace harrow::hbase {

// The row's puts, or its markers: HBase takes them apart. It has no row if there are none.
pb::Mutation Gather(RowMutations row, bool puts);

// A trigger's reason, if that is what the exception of a write carries.
std::optional<std::string> RejectionIn(const pb::Pair& exception);

// Throws the exception of a part of a Multi call's answer, if it has one.
template <class Result>
void ThrowIfRefused(const Result& result) {
  if (!result.has_exception()) return;
  const std::string& name = result.exception().name();
  throw RemoteError(name, result.exception().value(), !name.ends_with(".IOException"));
}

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

  const Rejections& rejections() const { return rejections_; }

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
