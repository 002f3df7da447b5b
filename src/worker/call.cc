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

void ServeCall(std::string_view call, Link& link) {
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
                    {.hurry = link.hurry()});
    }
  } catch (const Error& error) {
    SetError(error, reply);
  }
  link.AwaitAll();
  std::string batches;
  if (reply.rows().has_batches()) batches.swap(*reply.mutable_rows()->mutable_batches());
  link.Finish(reply.SerializeAsString(), batches);
}

}  // namespace harrow::worker
