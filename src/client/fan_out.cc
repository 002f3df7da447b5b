#include "client/fan_out.h"

#include <absl/cleanup/cleanup.h>

#include <future>
#include <thread>

#include "base/allowance.h"
#include "client/page_stream.h"

namespace harrow::client {

void Stats::AddCounts(const Stats& other) {
  for (const auto& [path, pages] : other.paths) paths[path] += pages;
  for (const auto count :
       {&Stats::rows_read, &Stats::rows_cached, &Stats::blocks_read, &Stats::client_calls,
        &Stats::server_calls, &Stats::retries, &Stats::lost_calls, &Stats::bytes_received,
        &Stats::bytes_spilled, &Stats::bad_cells, &Stats::index_look_ups, &Stats::index_hits}) {
    this->*count += other.*count;
  }
  cut = cut || other.cut;
}

void Stats::Add(const Stats& other) {
  AddCounts(other);
  notes.insert(other.notes.begin(), other.notes.end());
  for (const auto& [name, did] : other.servers) {
    Server& server = servers[name];
    server.pages += did.pages;
    server.rows_read += did.rows_read;
    server.blocks_read += did.blocks_read;
    server.returned += did.returned;
    server.time += did.time;
  }
}

pb::Request StampedRequest(pb::Request request, const ReadOptions& options) {
  request.set_path(options.wire_path());
  request.set_time_from_ms(options.time_from_ms());
  request.set_time_to_ms(options.time_to_ms());
  request.set_page_rows(options.page_rows);
  if (!options.use_cache) request.set_no_cache(true);
  return request;
}

void FanOut(Table& table, pb::Request request, const KeyRanges& ranges, PageOrder order,
            const ReadOptions& options, Stats& stats,
            const std::function<bool(const pb::Reply&)>& accept) {
  const bool at_once = order == PageOrder::kAtOnce;
  PageStream pages(table, std::move(request), ranges, order, at_once, options, stats);
  const auto read = [&] {
    const Allowance allowance(options.deadline, options.memory_bytes);
    absl::Cleanup stop_the_others = [&] { pages.Stop(); };
    while (const std::optional<pb::Reply> page = pages.Next()) {
      if (!accept(*page)) break;
    }
  };
  const size_t readers =
      at_once ? std::min<size_t>(pages.calls_in_flight(), std::thread::hardware_concurrency()) : 1;
  std::vector<std::future<void>> others;
  while (others.size() + 1 < readers) others.push_back(std::async(std::launch::async, read));
  read();
  for (std::future<void>& done : others) done.get();
}

}  // namespace harrow::client
