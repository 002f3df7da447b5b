#include "worker/shim_peers.h"

#include <map>

#include "base/byte_reader.h"
#include "protocol/wire.h"
#include "worker.pb.h"

namespace harrow::worker {
namespace {

std::map<std::string, std::vector<Shard>>& KnownRegions() {
  static std::map<std::string, std::vector<Shard>> by_table;
  return by_table;
}

template <class Answer>
Answer ParseOrThrow(std::string_view bytes) {
  auto answer = ParseMessage<Answer>(bytes, "the shim's answer");
  ThrowIfFailed(answer);
  return answer;
}

}  // namespace

const std::vector<Shard>& ShimPeers::Locate(const std::string& table) {
  if (const auto known = KnownRegions().find(table); known != KnownRegions().end()) {
    return known->second;
  }
  const auto found = ParseOrThrow<pb::Regions>(link_.Exchange(Command::kLocate, table));
  std::vector<Shard>& shards = KnownRegions()[table];
  for (const pb::Regions::Region& region : found.regions()) {
    shards.push_back({{region.start(), region.stop()}, region.server(), region.name()});
  }
  return shards;
}

void ShimPeers::Forget(const std::string& table) { KnownRegions().erase(table); }

int ShimPeers::batches_per_server(const std::string&) { return 2; }  // Half of the default pool.

std::vector<std::vector<harrow::pb::Reply>> ShimPeers::Run(const std::string& table,
                                                           std::vector<Batch> batches) {
  pb::Round round;
  round.set_table(table);
  *round.mutable_families() = batches.front().front().request.families();
  for (Batch& batch : batches) {
    pb::Round::Batch& sent = *round.add_batches();
    sent.set_row(batch.front().shard.range.start);
    for (Call& call : batch) {
      harrow::pb::Hops::Call& added = *sent.mutable_hops()->add_calls();
      added.set_region(call.shard.region);
      *added.mutable_request() = std::move(call.request);
    }
  }
  auto answer =
      ParseOrThrow<pb::RoundAnswer>(link_.Exchange(Command::kHop, round.SerializeAsString()));
  std::vector<std::vector<harrow::pb::Reply>> all;
  for (harrow::pb::HopReplies& parsed : *answer.mutable_answers()) {
    std::vector<harrow::pb::Reply>& replies = all.emplace_back();
    if (parsed.has_error()) *replies.emplace_back().mutable_error() = parsed.error();
    std::ranges::move(*parsed.mutable_replies(), std::back_inserter(replies));
  }
  return all;
}

}  // namespace harrow::worker
