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
  if (!answer.has_error()) return answer;
  const auto failure = ParseMessage<harrow::pb::Failure>(answer.error(), "the shim's error");
  throw Error(static_cast<Code>(failure.code()), failure.message());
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
    harrow::pb::Hops hops;
    for (Call& call : batch) {
      harrow::pb::Hops::Call& added = *hops.add_calls();
      added.set_region(call.shard.region);
      *added.mutable_request() = std::move(call.request);
    }
    pb::Round::Batch& added = *round.add_batches();
    added.set_row(batch.front().shard.range.start);
    added.set_hops(hops.SerializeAsString());
  }
  const auto answer =
      ParseOrThrow<pb::RoundAnswer>(link_.Exchange(Command::kHop, round.SerializeAsString()));
  std::vector<std::vector<harrow::pb::Reply>> all;
  for (const std::string& bytes : answer.answers()) {
    auto parsed = ParseMessage<harrow::pb::HopReplies>(bytes, "a hop's reply");
    std::vector<harrow::pb::Reply>& replies = all.emplace_back();
    if (parsed.has_error()) *replies.emplace_back().mutable_error() = parsed.error();
    std::ranges::move(*parsed.mutable_replies(), std::back_inserter(replies));
  }
  return all;
}

}  // namespace harrow::worker
