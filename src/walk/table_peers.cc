#include "walk/table_peers.h"

#include <future>

#include "protocol/wire.h"

namespace harrow::walk {
namespace {

std::vector<pb::Reply> RunBatch(Table& table, const Peers::Batch& batch) {
  constexpr size_t kEnoughBytes = 1 << 20;
  std::vector<pb::Reply> replies;
  try {
    for (size_t bytes = 0; replies.size() < batch.size() && bytes < kEnoughBytes;) {
      const Peers::Call& call = batch[replies.size()];
      bytes += replies.emplace_back(table.Run(call.shard, call.request)).ByteSizeLong();
    }
  } catch (const Error& error) {
    SetError(error, replies.emplace_back());
  }
  return replies;
}

}  // namespace

Table& TablePeers::Open(const std::string& table) {
  if (!tables_.contains(table)) tables_.emplace(table, open_(table));
  return *tables_.at(table);
}

const std::vector<Shard>& TablePeers::Locate(const std::string& table) {
  if (!shards_.contains(table)) shards_.emplace(table, Open(table).Locate({}));
  return shards_.at(table);
}

int TablePeers::batches_per_server(const std::string& table) {
  return parallel_ > 0 ? parallel_ : Open(table).calls_per_server();
}

std::vector<std::vector<pb::Reply>> TablePeers::Run(const std::string& table,
                                                    std::vector<Batch> batches) {
  std::vector<std::future<std::vector<pb::Reply>>> running;
  running.reserve(batches.size());
  for (const Batch& batch : batches) {
    const auto policy = running.empty() ? std::launch::deferred : std::launch::async;
    running.push_back(std::async(policy, RunBatch, std::ref(Open(table)), std::cref(batch)));
  }
  std::vector<std::vector<pb::Reply>> replies;
  replies.reserve(running.size());
  for (auto& batch : running) calls_ += replies.emplace_back(batch.get()).size();
  return replies;
}

}  // namespace harrow::walk
