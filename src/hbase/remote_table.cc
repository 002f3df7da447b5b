#include "hbase/remote_table.h"

#include "base/escape.h"
#include "hbase/catalog.h"
#include "hbase/client_path.h"
#include "hbase/descriptor.h"
#include "hbase/indexes.h"
#include "host/errors.h"
#include "host/index_table.h"
#include "protocol/wire.h"

namespace harrow::hbase {

RemoteTable::RemoteTable(Session& session, const std::string& name,
                         std::optional<std::string> assumed)
    : session_(session) {
  info_.name = name;
  info_.assumed = std::move(assumed);
  for (const Shard& region : Locate({})) whole_regions_.insert(region.region);
  no_shim_ = TryShim(name, [&] { AskShim(); });
  if (info_.families.empty()) AskMaster();
  std::ranges::sort(info_.families);
  std::ranges::sort(info_.plugins, {}, &harrow::pb::Plugin::name);
  std::ranges::sort(info_.indexes, {},
                    [](const auto& it) { return std::pair(ColumnOf(it), it.state()); });
}

void RemoteTable::AskShim() {
  session_.locator.ForEachRegion(info_.name, KeyRange::Row(""), [&](const Shard& region) {
    const auto description =
        session_.CallShim<harrow::pb::Description>(region, "Describe", pb::Empty());
    // The master may still answer one who may not read, or whose shim is broken.
    const auto code = static_cast<Code>(description.error().code());
    if (code == Code::kDenied || code == Code::kNoPath) return;
    ThrowIfFailed(description);
    if (description.unfinished()) FailUnfinished(info_.name);
    info_.families.assign(description.families().begin(), description.families().end());
    info_.schema = description.schema();
    if (description.has_cells()) first_cells_ = description.cells();
    if (description.has_now_ms()) opened_ms_ = description.now_ms();
    info_.plugins.assign(description.plugins().begin(), description.plugins().end());
    info_.indexes.assign(description.indexes().begin(), description.indexes().end());
  });
}

// Only the table's administrators may do this. Others must name families, and see text.
void RemoteTable::AskMaster() {
  bool described = false;
  Tolerate("AccessDeniedException", [&] {
    const auto descriptor = session_.master.Describe(info_.name).value_or(pb::TableDescriptor());
    if (descriptor.has_table() && UnfinishedMark(descriptor)) FailUnfinished(info_.name);
    described = true;
    for (const auto& family : descriptor.families()) info_.families.push_back(family.name());
    info_.plugins = PluginsOf(descriptor);
    info_.indexes = IndexesOf(descriptor);
    if (const auto id = GetAttribute(descriptor, kSchemaAttribute)) {
      info_.schema = LoadSchema(session_, *id);
    }
  });
  if (!described && session_.master.HasSnapshot(SnapshotOfOldRows(info_.name))) {
    FailUnfinished(info_.name);
  }
}

// A scan meets no shim that would refuse it. But a replacement makes new regions.
void RemoteTable::CheckStillWhole(const Shard& shard) {
  const std::lock_guard lock(mutex_);
  if (whole_regions_.contains(shard.region)) return;
  whole_regions_ = RemoteTable(session_, info_.name).whole_regions_;
}

int RemoteTable::calls_per_server() const { return 4; }  // The shim's default pool.

std::vector<Shard> RemoteTable::Locate(const KeyRange& range) {
  return session_.locator.Locate(info_.name, range);
}

harrow::pb::Reply RemoteTable::Run(const Shard& shard, const harrow::pb::Request& request) {
  return session_.locator.Watch(info_.name, [&] { return RunOnce(shard, request); });
}

// They go as a walk's hops do. All are sent before any answer is read, so no thread need be
// started.
std::vector<std::optional<harrow::pb::Reply>> RemoteTable::RunTogether(
    std::span<const PageCall> pages) {
  std::vector<std::optional<harrow::pb::Reply>> replies(pages.size());
  if (no_shim_) return replies;
  std::map<std::string, std::vector<size_t>> by_server;
  for (size_t i = 0; i < pages.size(); ++i) by_server[pages[i].shard.server].push_back(i);
  try {
    std::vector<Rpc::Sent> sent;
    for (const auto& [server, places] : by_server) {
      harrow::pb::Hops hops;
      for (const size_t i : places) {
        harrow::pb::Hops::Call& call = *hops.add_calls();
        call.set_region(IdAndEncodedName(pages[i].shard).second);
        session_.statement.AttachTo(*call.mutable_request() = pages[i].request);
        call.mutable_request()->set_takes_cells(pages[i].request.path() == harrow::pb::AUTO);
      }
      sent.push_back(session_.SendToShim(pages[places[0]].shard, "Hop", std::move(hops)));
    }
    for (auto call = sent.begin(); const auto& [server, places] : by_server) {
      auto answer = ParseMessage<harrow::pb::HopReplies>(
          session_.AwaitEndpoint(std::move(*call++)).message, "an answer from the shim");
      for (int i = 0; i < answer.replies_size() && i < std::ssize(places); ++i) {
        harrow::pb::Reply& reply = *answer.mutable_replies(i);
        if (reply.has_cells()) {
          reply = RunOverCells(pages[places[i]].request, {.cells = reply.cells()});
          reply.set_path(harrow::pb::CELLS);
        }
        if (!reply.has_error()) replies[places[i]] = std::move(reply);
      }
    }
  } catch (const Error&) {
    session_.rpc.deadline().Check();  // Run() will meet any other cause, and knows what to do.
  }
  return replies;
}

// The first and the last region are often unlike the rest, for which the middle one stands.
std::optional<uint64_t> RemoteTable::EstimateCells() {
  if (!first_cells_) return {};
  const std::vector<Shard> regions = Locate({});
  if (regions.size() == 1) return first_cells_;
  try {
    const auto middle = session_.CallShim<harrow::pb::Description>(regions[regions.size() / 2],
                                                                   "Describe", pb::Empty());
    return *first_cells_ + middle.cells() * (regions.size() - 1);
  } catch (const Error&) {
    return *first_cells_ * regions.size();  // The read that follows retries, or says what is wrong.
  }
}

harrow::pb::Hits RemoteTable::LookUp(harrow::pb::LookUp look_up) {
  const std::vector<Shard> regions = Locate({});
  look_up.set_regions(regions.size());
  // Any region can read the index. One on the server that has the entries needs no further call.
  const std::optional<std::string> server = session_.locator.GuessServer(
      IndexTableName(info_.name, look_up.id()), look_up.ranges(0).start());
  const auto near = std::ranges::find(regions, server.value_or(""), &Shard::server);
  const std::string row = near != regions.end() ? near->range.start : "";
  const harrow::pb::Hits hits = Probe(look_up, row);
  return hits.scan_reason().empty() && AskToVouch(look_up.id(), hits) ? Probe(look_up, row) : hits;
}

std::vector<harrow::pb::CacheContents> RemoteTable::AskCaches(const harrow::pb::CacheOrder& order) {
  std::set<std::string> asked;
  std::vector<harrow::pb::CacheContents> answers;
  const auto ask = [&](const Shard& region) {
    if (asked.contains(region.server)) return;
    auto contents = session_.CallShim<harrow::pb::CacheContents>(region, "Cache", order);
    ThrowIfFailed(contents);
    answers.push_back(std::move(contents));
    asked.insert(region.server);
  };
  if (const auto reason =
          TryShim(info_.name, [&] { session_.locator.ForEachRegion(info_.name, {}, ask); })) {
    Fail(Code::kNoPath, "{}", *reason);
  }
  return answers;
}

// Asks the region of that row.
harrow::pb::Hits RemoteTable::Probe(const harrow::pb::LookUp& look_up, const std::string& row) {
  harrow::pb::Hits hits;
  hits.set_scan_reason("the table has no shim that this client and user can ask");
  TryShim(info_.name, [&] {
    session_.locator.ForEachRegion(info_.name, KeyRange::Row(row), [&](const Shard& region) {
      hits = session_.CallShim<harrow::pb::Hits>(region, "Probe", look_up);
      if (hits.error().code() != static_cast<uint32_t>(Code::kNoPath)) return ThrowIfFailed(hits);
      hits.set_scan_reason(hits.error().message());
    });
  });
  return hits;
}

// A region that has just opened needs only a moment. Returns whether any gap has closed.
bool RemoteTable::AskToVouch(const std::string& id, const harrow::pb::Hits& hits) {
  if (hits.gaps().empty()) return false;
  const Deadline patience(std::chrono::seconds(2));
  harrow::pb::Vouching index;
  index.set_id(id);
  session_.locator.Forget(info_.name);
  bool any = false;
  for (const harrow::pb::Range& gap : hits.gaps()) {
    for (const Shard& region : Locate(FromWire(gap))) {
      if (patience.passed()) return any;
      try {
        any |= !session_.CallShim<harrow::pb::Reply>(region, "Vouch", index).has_error();
      } catch (const Error&) {
        continue;  // Its rows will be scanned.
      }
    }
  }
  return any;
}

harrow::pb::Reply RemoteTable::Backfill(const Shard& shard, const harrow::pb::Request& request) {
  harrow::pb::Reply reply;
  if (const auto reason = TryShim(info_.name, [&] {
        reply = session_.CallShim<harrow::pb::Reply>(shard, "Backfill", request);
      })) {
    Fail(Code::kNoPath, "{}", *reason);
  }
  ThrowIfFailed(reply);
  if (!reply.has_entries()) {
    Fail(Code::kNoPath, "the shim on {} is older than this client: upgrade the shim",
         Escape(shard.server));
  }
  return reply;
}

harrow::pb::Reply RemoteTable::CallJava(const Shard& shard, const harrow::pb::Request& request) {
  const std::string& name = request.method().name();
  harrow::pb::Reply reply;
  if (!Tolerate("UnknownProtocolException", [&] {
        const Answer answer = session_.AwaitEndpoint(
            session_.SendToEndpoint(shard, ServiceKey(OwnerOf(name)),
                                    name.substr(name.rfind('.') + 1), request.method().argument()));
        reply.mutable_answer()->set_message(std::string(answer.message));
      })) {
    Fail(Code::kInvalid, "no plugin or coprocessor of table {} has {}", Quote(info_.name),
         Quote(name));
  }
  *reply.mutable_covered() = request.ranges(0);
  ToWire(shard.range, reply.mutable_answer()->mutable_region());
  return reply;
}

harrow::pb::Reply RemoteTable::RunOnce(const Shard& shard, const harrow::pb::Request& request) {
  if (request.has_method() && !request.method().has_hash()) {
    CheckStillWhole(shard);
    return CallJava(shard, request);
  }
  if (request.has_backfill()) return Backfill(shard, request);
  // Listing cells gains nothing from the shim.
  const bool automatic = request.path() == harrow::pb::AUTO;
  if (request.path() == harrow::pb::CLIENT ||
      (automatic && !request.has_query() && !request.has_edges() && !request.has_method())) {
    if (request.has_method()) Fail(Code::kNoPath, "a method runs only on the servers");
    CheckStillWhole(shard);
    return RunOnClient(session_, shard, request);
  }
  harrow::pb::Reply reply;
  const auto run = [&] { reply = session_.CallShim<harrow::pb::Reply>(shard, "Run", request); };
  std::string reason = no_shim_ ? *no_shim_ : TryShim(info_.name, run).value_or("");
  if (reason.empty()) {
    if (reply.error().code() != static_cast<uint32_t>(Code::kNoPath)) {
      const auto plugin =
          std::ranges::find(info_.plugins, request.query().plugin(), &harrow::pb::Plugin::hash);
      if (reply.error().code() == static_cast<uint32_t>(Code::kPlugin) &&
          plugin != info_.plugins.end()) {
        Fail(Code::kPlugin, "plugin {}: {}", Quote(plugin->name()), reply.error().message());
      }
      ThrowIfFailed(reply);
      return reply;
    }
    reason = reply.error().message();
  }
  if (request.has_method()) Fail(Code::kNoPath, "the method cannot run: {}", Escape(reason));
  if (request.has_fill()) Fail(Code::kNoPath, "the cache cannot be filled: {}", Escape(reason));
  if (!automatic) Fail(Code::kNoPath, "that --path cannot run: {}", Escape(reason));
  CheckStillWhole(shard);
  reply = RunOnClient(session_, shard, request);
  reply.set_reason("rows were scanned to the client, which is slow: " + reason);
  return reply;
}

}  // namespace harrow::hbase
