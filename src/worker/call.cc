#include "worker/call.h"

#include <optional>

#include "base/byte_reader.h"
#include "plugin/library.h"
#include "plugin/sql_functions.h"
#include "protocol/wire.h"
#include "serve/serve.h"
#include "worker/firing.h"
#include "worker/shim_region.h"
#include "worker/shim_source.h"

namespace harrow::worker {
namespace {

// Returns the size of the reply.
size_t ServeCall(std::string_view call, PageBudget budget, Link& link) {
  harrow::pb::Reply reply;
  std::optional<ShimRegion> region;
  try {
    const auto parsed = ParseMessage<pb::Call>(call, "the call");
    const harrow::pb::Request& request = parsed.request();
    if (parsed.has_plugin()) {
      const std::string hash = plugin::HashOf(parsed.plugin());
      plugin::Library& library = plugin::Library::Load(hash, parsed.plugin());
      library.Start();
      plugin::AddSqlFunctions(hash, library.Offers(), library);
    } else if (parsed.has_trigger()) {
      *reply.mutable_triggered()->mutable_actions() = Fire(parsed);
    } else if (request.has_method() || request.has_walk()) {
      ShimSource source(link, parsed.table());
      reply = ServeWhole(request, source);
    } else {
      reply = Serve(request, region.emplace(parsed, OuterRangesOf(request), link, link.memory()),
                    budget);
    }
  } catch (const Error& error) {
    SetError(error, reply);
  }
  link.AwaitAll();
  std::string batches;
  if (reply.rows().has_batches()) batches.swap(*reply.mutable_rows()->mutable_batches());
  const std::string rest = reply.SerializeAsString();
  link.Finish(rest, batches);
  return rest.size() + batches.size();
}

}  // namespace

// Calls that come together are hops of one RPC, so each has only what those before it have left.
void ServeCalls(std::span<const std::string> calls, Link& link) {
  constexpr size_t kSharedBytes = 2 << 20;
  constexpr size_t kLeastBytes = 16 << 10;
  constexpr std::chrono::milliseconds kLeastTime{20};
  PageBudget budget{.hurry = link.hurry()};
  const Deadline end(budget.time);
  size_t bytes = 0;
  for (const std::string& call : calls) {
    bytes += ServeCall(call, budget, link);
    budget.bytes = std::max(kSharedBytes - std::min(bytes, kSharedBytes), kLeastBytes);
    budget.time = std::max(end.Left(budget.time), kLeastTime);
  }
  link.Flush();
}

}  // namespace harrow::worker
