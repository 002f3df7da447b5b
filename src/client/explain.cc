#include "client/explain.h"

#include <absl/strings/ascii.h>

#include "client/key_advice.h"
#include "client/look_up.h"
#include "sql/steps.h"

namespace harrow::client {
namespace {

// One shard of each server that has any of the ranges, cut down to one key.
KeyRanges Probes(const std::vector<Shard>& shards, const KeyRanges& ranges) {
  std::map<std::string, KeyRange> probes;
  for (const Shard& shard : shards) {
    probes.try_emplace(shard.server, KeyRange::Row(Intersect(ranges, {shard.range})[0].start));
  }
  std::vector<KeyRange> all;
  all.reserve(probes.size());
  for (const auto& [server, range] : probes) all.push_back(range);
  return Unite(std::move(all));
}

std::string ServerName(const std::string& server) {
  return server.empty() ? "this process" : server;
}

double Seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

std::string PlaceOf(const Stats& stats) {
  return stats.paths.size() == 1 && stats.paths.contains(pb::CLIENT) ? "client" : "servers";
}

}  // namespace

void BeginExplanation(ResultSink& sink) { sink.Begin({"where", "step", "detail"}); }

void ExplainRead(Table& table, const sql::Statement& select, const sql::Plan& plan,
                 const ReadOptions& options, Stats& stats, ResultSink& sink,
                 const sql::Steps& more) {
  std::vector<Shard> regions = table.LocateRegions({});
  const size_t all_regions = regions.size();
  std::erase_if(regions,
                [&](const Shard& it) { return Intersect(plan.ranges, {it.range}).empty(); });

  Stats probed;
  LookUp(table, plan, options, probed);
  pb::Request probe;
  *probe.mutable_families() = plan.request.families();
  probe.mutable_query()->set_grouped(true);
  FanOut(table, probe, Probes(regions, plan.ranges), PageOrder::kAny, options, probed,
         [](const pb::Reply&) { return true; });
  stats.Add(probed);
  std::vector<std::string> paths;
  paths.reserve(probed.paths.size());
  for (const auto& [path, pages] : probed.paths) {
    paths.push_back(absl::AsciiStrToLower(pb::Path_Name(path)));
  }

  const std::string place = PlaceOf(probed);
  sink.Add({place, "table",
            fmt::format("{}, {} of {} regions", table.info().name, regions.size(), all_regions)});
  if (!paths.empty()) sink.Add({place, "path", fmt::format("{}", fmt::join(paths, ", "))});
  if (!probed.index_choice.empty()) sink.Add({place, "index", probed.index_choice});
  for (const auto& [step, detail] : sql::ServerSteps(select, plan, more)) {
    if (step != "families" || plan.request.families_size() < std::ssize(table.info().families)) {
      sink.Add({place, step, detail});
    }
  }
  for (const auto& [step, detail] : sql::ClientSteps(select, plan)) {
    sink.Add({"client", step, detail});
  }
  if (probed.index_look_ups > 0) return;
  if (const auto advice = AdviseKey(table, plan, options)) sink.Add({place, "advice", *advice});
}

void ExplainRun(const Stats& run, uint64_t rows, Clock::duration time, const ReadOptions& options,
                ResultSink& sink) {
  for (const auto& [server, did] : run.servers) {
    sink.Add(
        {ServerName(server), "ran",
         fmt::format("{} rows read, {} blocks, {} returned, {} pages, {:.3f} s in calls",
                     did.rows_read, did.blocks_read, did.returned, did.pages, Seconds(did.time))});
  }
  sink.Add({PlaceOf(run), "cache",
            options.use_cache ? fmt::format("{} of {} rows came from the column cache",
                                            run.rows_cached, run.rows_read)
                              : "not used"});
  sink.Add({"client", "ran",
            fmt::format("{} rows in the result, {} bytes received, {} spilled, {:.3f} s in all",
                        rows, run.bytes_received, run.bytes_spilled, Seconds(time))});
}

}  // namespace harrow::client
