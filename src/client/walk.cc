#include "client/walk.h"

#include "base/allowance.h"
#include "base/escape.h"
#include "client/plugins.h"
#include "client/run.h"
#include "client/unknown_column.h"
#include "protocol/wire.h"
#include "sql/pruning.h"
#include "walk/label.h"
#include "walk/plan.h"
#include "walk/table_peers.h"
#include "walk/walker.h"

namespace harrow::client {
namespace {

// Adds what only a client has: SQL, plugins and the tables' descriptions.
class WalkPlanner : public walk::Planner {
 public:
  WalkPlanner(TableReader& cluster, walk::TablePeers& tables)
      : cluster_(cluster), tables_(tables) {}

  // Throws kInvalid unless the walk has borne out the names that its plan took on trust. Those
  // then count as seen, so that no note is made of them.
  void CheckNames(pb::Walked& walked, const ReadOptions& options) {
    std::map<std::pair<std::string, std::string>, int> read;
    for (int i = 0; i < std::min(walked.columns_size(), walked.column_seen_size()); ++i) {
      read.try_emplace({walked.columns(i).family(), walked.columns(i).qualifier()}, i);
    }
    const pb::Walked before = walked;
    const auto settle = [&](const pb::Column& column) {
      const auto found = read.find({column.family(), column.qualifier()});
      if (found == read.end()) return false;
      walked.set_column_seen(found->second, true);
      return before.column_seen(found->second);
    };
    for (const auto& [table, names] : names_) {
      KnownColumns known(tables_.Open(table), options);
      for (const pb::Column& column : names.bare) {
        if (!settle(column)) known.Require(column);
      }
      for (const sql::LooseNames::Folded& name : names.folded) {
        if (settle(name.as_typed)) FailFolded(name);
      }
    }
  }

 protected:
  // To open a table costs a round trip, which a step that names its family does without.
  pb::Request StepRows(const std::string& table, const std::vector<std::string>& columns,
                       const std::string& where) override {
    const auto bare = [](const std::string& column) {
      return column.find(':') == std::string::npos;
    };
    if (where.empty() && std::ranges::none_of(columns, bare)) {
      return Planner::Rows(table, columns, "");
    }
    return Rows(table, columns, where);
  }

  pb::Request Rows(const std::string& table, const std::vector<std::string>& columns,
                   const std::string& where) override {
    sql::RowChoice choice{.columns = {"rowkey"}};
    choice.columns.insert(choice.columns.end(), columns.begin(), columns.end());
    if (!where.empty()) choice.conditions.push_back(sql::ParseCondition(where));
    sql::Plan plan = sql::PlanRows(choice, tables_.Open(table).info());
    names_.emplace_back(table, plan.names);
    pb::Request request = std::move(plan.request);
    for (const std::string& family : sql::NeededFamilies(request.query())) {
      request.add_families(family);
    }
    return request;
  }

  pb::Query EdgeFilter(const std::string& where) override {
    const sql::RowChoice choice{.conditions = {sql::ParseCondition(where)},
                                .columns = {"rowkey", "neighbour"},
                                .key_column = "neighbour"};
    pb::Query query = sql::PlanRows(choice, {.name = "edge", .families = {"edge"}}).request.query();
    for (const pb::Column& column : query.columns()) {
      if (column.time()) Fail(Code::kUnsupported, "timestamp() of an edge is not supported");
      if (column.qualifier() == "neighbour" || column.qualifier() == "value") continue;
      Fail(Code::kInvalid, "an edge has `neighbour` and `value`, but no {}",
           Quote(column.qualifier()));
    }
    return query;
  }

  pb::Request Handler(const std::string& table, const Walk::Step& step) override {
    HandlerCall call{table, step.source, step.params};
    if (!step.where.empty()) call.where = step.where;
    const TableInfo& info = tables_.Open(table).info();
    pb::Request request;
    UsePlugin(cluster_, info, step.source, [&](const pb::Task& task, plugin::Provider& provider) {
      const sql::Plan plan = PlanHandler(call, info, task, provider);
      names_.emplace_back(table, plan.names);
      request = plan.request;
    });
    return request;
  }

 private:
  TableReader& cluster_;
  walk::TablePeers& tables_;
  std::vector<std::pair<std::string, sql::LooseNames>> names_;  // With the table of each.
};

pb::Request RequestFor(pb::Walk plan, const ReadOptions& options) {
  pb::Request request = StampedRequest({}, options);
  ToWire(KeyRange::Row(plan.starts().empty() ? "" : plan.starts(0)), request.add_ranges());
  *request.mutable_walk() = std::move(plan);
  return request;
}

struct Asked {
  std::optional<pb::Reply> reply;
  bool has_servers = true;
};

Asked AskServer(TableReader& cluster, const pb::Request& request, Deadline deadline, Stats& stats) {
  const pb::Walk& plan = request.walk();
  if (request.path() == pb::CLIENT || plan.steps().empty()) return {};
  const std::string& table = plan.steps(0).read().table();
  const std::string subject =
      fmt::format("{} of {}", FromWire(request.ranges(0)).ToString(), Quote(table));
  for (Backoff backoff(deadline);; ++stats.retries) {
    try {
      ++stats.client_calls;
      std::optional<pb::Reply> reply = cluster.Coordinate(table, request);
      if (!reply) return {.has_servers = false};
      stats.bytes_received += reply->ByteSizeLong();
      ThrowIfFailed(*reply);
      if (!reply->has_walked()) Fail(Code::kCorrupt, "a server's reply has no walk");
      return {std::move(reply)};
    } catch (const Error& error) {
      if (error.code() == Code::kNoPath || error.code() == Code::kBusy) {
        stats.notes.insert("the client made each hop, which is slower: " +
                           Escape(Unescape(error.what())));
        return {};
      }
      backoff.Pause(error, subject);
    }
  }
}

void AddUp(const pb::Walked& walked, Stats& stats) {
  for (int path = pb::BLOCKS; path < std::min(walked.pages_size(), pb::Path_ARRAYSIZE); ++path) {
    if (walked.pages(path) > 0) stats.paths[static_cast<pb::Path>(path)] += walked.pages(path);
  }
  for (const std::string& reason : walked.reasons()) stats.notes.insert(Escape(reason));
  stats.rows_read += walked.rows_read();
  stats.rows_cached += walked.rows_cached();
  stats.blocks_read += walked.blocks_read();
  stats.retries += walked.retries();
}

}  // namespace

std::string EdgeFamily(TableReader& cluster, const std::string& table) {
  const std::vector<std::string> families = cluster.Open(table)->info().families;
  if (families.size() == 1) return families[0];
  if (families.empty() || std::ranges::count(families, walk::kEdgeFamily) > 0) return "";
  Fail(Code::kInvalid, "table {} has several families; say with --family which has the edges",
       Quote(table));
}

void AddReverse(const ReverseEdges& where, Walk& walk) {
  if (walk.steps.size() != 1 || (!where.both_ways && where.table.empty() && where.family.empty())) {
    return;
  }
  Walk::Step& step = walk.reverse.emplace(walk.steps[0]);
  if (!where.table.empty()) step.table = where.table;
  if (where.family.empty()) return;
  if (step.layout != Walk::Layout::kQualifiers) {
    Fail(Code::kInvalid, "only edges in qualifiers can have their reverses in another family");
  }
  const bool loaded = step.source.empty() || step.source == walk::kEdgeFamily;
  if (loaded && step.label_end.empty()) step.label_end = walk::kEdgeLabelEnd;
  step.source = where.family;
}

void NoteGaps(const Walk& walk, const pb::Walked& walked, Stats& stats) {
  constexpr size_t kMaxNamed = 10;
  std::vector<std::string> places;
  for (const pb::Walked::Cut& cut : walked.cuts()) {
    if (!cut.has_vertex()) {
      stats.notes.insert(fmt::format("the result is cut: hop {} reached --max-visited {}",
                                     cut.hop(), walk.max_visited));
    } else if (places.size() < kMaxNamed) {
      places.push_back(fmt::format("{} (hop {})", Quote(cut.vertex()), cut.hop()));
    }
  }
  if (walked.cut_vertices() > places.size()) {
    places.push_back(fmt::format("and {} more", walked.cut_vertices() - places.size()));
  }
  if (!places.empty()) {
    stats.notes.insert(fmt::format("the result is cut: --max-degree {} left out edges of {}",
                                   walk.max_degree, fmt::join(places, ", ")));
  }
  stats.cut = !walked.cuts().empty();
  if (walked.count() == 0 && walked.has_dry_hop()) {
    stats.notes.insert(
        fmt::format("hop {} found no edge; keys and labels must match exactly", walked.dry_hop()));
  }
  for (int i = 0; i < std::min(walked.columns_size(), walked.column_seen_size()); ++i) {
    if (walked.column_seen(i)) continue;
    stats.notes.insert("no row that was read has " + ExplainUnknown(walked.columns(i)));
  }
}

pb::Walked RunWalk(TableReader& cluster, const Walk& walk, const ReadOptions& options, Stats& stats,
                   const walk::FoundSink& sink) {
  const Allowance allowance(options.deadline, options.memory_bytes);
  pb::Walked walked = RetryIfReplaced(options.deadline, "the walk", [&] {
    walk::TablePeers tables(std::bind_front(&Cluster::Open, &cluster), options.parallel);
    WalkPlanner planner(cluster, tables);
    const pb::Request request = RequestFor(planner.Plan(walk), options);
    Asked asked = AskServer(cluster, request, options.deadline, stats);
    if (asked.reply) {
      planner.CheckNames(*asked.reply->mutable_walked(), options);
      walk::ReadFound(asked.reply->walked().found(), sink);
      stats.server_calls += asked.reply->walked().calls();
      return asked.reply->walked();
    }
    pb::Walked own = walk::Run(request, tables, options.deadline, sink);
    // The embedded store is its own server.
    (asked.has_servers ? stats.client_calls : stats.server_calls) += tables.calls();
    if (asked.has_servers) stats.bytes_received += own.bytes();
    planner.CheckNames(own, options);
    return own;
  });
  AddUp(walked, stats);
  return walked;
}

}  // namespace harrow::client
