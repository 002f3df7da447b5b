#include "region/serve.h"

#include "base/retry.h"
#include "host/wire.h"
#include "plugin/library.h"
#include "plugin/method.h"
#include "region/sinks.h"
#include "region/sweep.h"
#include "region/tally.h"
#include "region/validate.h"
#include "scan/scanner.h"
#include "walk/edges.h"
#include "walk/walker.h"

namespace harrow {
namespace {

void Cover(const KeyRanges& ranges, const std::optional<std::string>& resume, pb::Reply& reply) {
  ToWire({ranges.front().start, resume.value_or(ranges.back().stop)}, reply.mutable_covered());
}

// Runs whichever of a handler, a tally and a sweep the request has.
exec::Fed RunOnRows(const pb::Request& request, Region& region, Deadline end,
                    plugin::Provider* plugin, pb::Reply& reply) {
  if (request.has_tally()) {
    return RunTally(request, region, end, *reply.mutable_tally() = request.tally());
  }
  if (request.has_sweep()) {
    return exec::FeedRows(request, region, end, Sweeper(request.sweep(), reply));
  }
  if (plugin == nullptr) plugin = &plugin::Library::Loaded(request.handler().hash());
  const auto handler = plugin->MakeHandler(request.handler(), plugin::Provider::Purpose::kFold);
  exec::Fed fed = exec::FeedRows(request, region, end, [&](exec::PassedRows rows) {
    handler->Fold(rows);
    return true;
  });
  reply.set_result(handler->Save());
  return fed;
}

}  // namespace

pb::Reply Serve(const pb::Request& request, Region& region, PageBudget budget,
                plugin::Provider* plugin) {
  const KeyRanges ranges = RangesOf(request);
  Validate(request, ranges);
  // A walk holds the pages of many servers at once.
  constexpr size_t kLookUpBytes = 1 << 20;
  if (request.look_up()) budget.bytes = std::min(budget.bytes, kLookUpBytes);
  budget.bytes = std::min(budget.bytes, request.page_bytes());
  if (request.has_edges()) {
    return walk::ListEdges(request, region, budget.Start(), budget.bytes);
  }

  pb::Reply reply;
  const auto scan = [&](auto&& sink) {
    exec::Fed fed = exec::ScanInto(sink, request, region);
    sink.Finish();
    return fed;
  };
  const PageLimit limit(request, budget);
  exec::Fed fed;
  if (request.has_handler() || request.has_tally() || request.has_sweep()) {
    fed = RunOnRows(request, region, budget.Start(), plugin, reply);
  } else if (request.query().cell_rows()) {
    fed = scan(CellQueryRunner(request.query(), region.snapshot(), limit, reply));
  } else if (request.has_query()) {
    fed = scan(QueryRunner(request.query(), region.snapshot(), limit, reply));
  } else {
    fed = scan(CellLister(region.snapshot(), limit, reply));
  }
  Cover(ranges, fed.resume, reply);
  for (const bool seen : fed.columns_seen) reply.add_column_seen(seen);
  reply.set_rows_read(fed.rows_read);
  reply.set_blocks_read(fed.blocks_read);
  return reply;
}

pb::Reply ServeWhole(const pb::Request& request, RegionSource& source) {
  const KeyRanges ranges = RangesOf(request);
  Validate(request, ranges);
  if (request.has_walk()) return walk::Coordinate(request, *source.MakePeers());
  if (ranges.size() != 1) Fail(Code::kInvalid, "a method takes one range");
  pb::Reply reply = plugin::CallMethod(request, source);
  Cover(ranges, {}, reply);
  return reply;
}

}  // namespace harrow
