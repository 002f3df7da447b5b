#include "serve/serve.h"

#include "base/retry.h"
#include "plugin/library.h"
#include "plugin/method.h"
#include "protocol/validate.h"
#include "protocol/wire.h"
#include "scan/scanner.h"
#include "serve/bulk_delete.h"
#include "serve/sinks.h"
#include "serve/stock_aggregate.h"
#include "walk/edges.h"
#include "walk/walker.h"

namespace harrow {
namespace {

void Cover(const KeyRanges& ranges, const std::optional<std::string>& resume, pb::Reply& reply) {
  ToWire({ranges.front().start, resume.value_or(ranges.back().stop)}, reply.mutable_covered());
}

// Runs whichever of a handler, a stock aggregate and a bulk delete the request has.
pipeline::ScanProgress RunOnRows(const pb::Request& request, Region& region, Deadline end,
                                 plugin::Provider* plugin, pb::Reply& reply) {
  if (request.has_stock_aggregate()) {
    return RunStockAggregate(request, region, end,
                             *reply.mutable_stock_aggregate() = request.stock_aggregate());
  }
  if (request.has_bulk_delete()) {
    return pipeline::FeedRows(request, region, end,
                              BulkDeleter(request.bulk_delete(), *reply.mutable_deleted()));
  }
  if (plugin == nullptr) plugin = &plugin::Library::Loaded(request.handler().hash());
  const auto handler = plugin->MakeHandler(request.handler(), plugin::Provider::Purpose::kFold);
  pipeline::ScanProgress progress =
      pipeline::FeedRows(request, region, end, [&](pipeline::PassedRows rows) {
        handler->Fold(rows);
        return true;
      });
  reply.set_handler_state(handler->Save());
  return progress;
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
    pipeline::ScanProgress progress = pipeline::ScanInto(sink, request, region);
    sink.Finish();
    return progress;
  };
  const PageLimit limit(request, budget);
  pipeline::ScanProgress progress;
  if (request.has_handler() || request.has_stock_aggregate() || request.has_bulk_delete()) {
    progress = RunOnRows(request, region, budget.Start(), plugin, reply);
  } else if (request.query().cell_rows()) {
    progress = scan(CellQueryRunner(request.query(), region.snapshot(), limit, reply));
  } else if (request.has_query()) {
    progress = scan(QueryRunner(request.query(), region.snapshot(), limit, reply));
  } else {
    progress = scan(CellLister(region.snapshot(), limit, reply));
  }
  Cover(ranges, progress.resume, reply);
  for (const bool seen : progress.columns_seen) reply.add_column_seen(seen);
  reply.set_rows_read(progress.rows_read);
  reply.set_blocks_read(progress.blocks_read);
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
