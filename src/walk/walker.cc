#include "walk/walker.h"

#include <algorithm>
#include <set>

#include "walk/paths.h"
#include "walk/search_back.h"
#include "walk/step.h"

namespace harrow::walk {
namespace {

uint64_t AddOrSaturate(uint64_t a, uint64_t b) { return a + std::min(b, UINT64_MAX - a); }

class Walker {
 public:
  Walker(const pb::Request& request, Peers& peers, Deadline deadline)
      : walk_(request.walk()),
        deadline_(deadline),
        fetcher_(peers, request, deadline, walked_),
        paths_(walk_.find() == pb::Walk::PATHS),
        shortest_(!paths_ && !walk_.to().empty()),
        each_level_(shortest_ || walk_.find() == pb::Walk::WITHIN),
        first_visits_(each_level_ || walk_.find() == pb::Walk::EXACTLY),
        // Different steps may lead on differently from a vertex that has been seen.
        prunes_(first_visits_ && walk_.steps_size() == 1),
        lists_paths_(paths_ && !walk_.count()) {
    if (walk_.has_reverse() && shortest_ && prunes_ && walk_.last_kind() == walk_.steps(0).kind()) {
      back_.emplace(walk_.reverse(), walk_.to());
    }
  }

  // Whether the reverse edges have promised a path that the edges do not have.
  bool misled() const { return misled_; }

  pb::Walked Run(const FoundSink& sink) {
    Begin();
    for (;; Advance()) {
      if (back_) KeepOnlyOnTheWay();
      if (each_level_ ? hop_ > 0 || shortest_ : hop_ == walk_.hops()) Choose();
      const bool enough = count_ >= walk_.limit() || (shortest_ && count_ > 0);
      if (hop_ == walk_.hops() || enough || full_ || levels_.back().entries.empty()) break;
    }
    walked_.set_count(std::min(count_, walk_.limit()));
    if (walked_.count() == UINT64_MAX) {
      Fail(Code::kInvalid, "there are more paths than the limit of {}", UINT64_MAX - 1);
    }
    if (!walk_.count() && count_ > 0) List(sink);
    for (const auto& [hop, vertex] : cuts_) {
      pb::Walked::Cut& cut = *walked_.add_cuts();
      cut.set_hop(hop);
      cut.set_vertex(vertex);
    }
    if (full_) walked_.add_cuts()->set_hop(hop_);
    return walked_;
  }

 private:
  struct Chosen {
    uint32_t hop;
    uint32_t entry;
    std::string_view key;
    std::string_view columns;
  };

  const pb::Walk::Step& StepFrom(uint32_t hop) const {
    return walk_.steps(static_cast<int>(hop % walk_.steps_size()));
  }

  Level NewLevel() {
    Kind& kind = kinds_[hop_ == walk_.hops() ? walk_.last_kind() : StepFrom(hop_).kind()];
    return {&kind, kind.keys.size()};
  }

  void Begin() {
    Level level = NewLevel();
    for (const std::string& start : walk_.starts()) {
      if (!start.empty() && !full_) Reach(level, start, level.kind->keys.Prepare(start), 0, 1);
    }
    levels_.push_back(std::move(level));
  }

  // Returns the vertex if this is a new way to it, and ways matter.
  [[gnu::always_inline]] std::optional<uint32_t> Reach(Level& level, std::string_view key,
                                                       VertexTable::Probe probe, uint32_t source,
                                                       uint64_t ways) {
    Kind& kind = *level.kind;
    const uint32_t known = kind.keys.size();
    const uint32_t vertex = kind.keys.Add(key, probe);
    if (prunes_ && !shortest_) {
      // Only its first visit counts, so it needs no mark.
      if (vertex != known) return {};
      full_ = visited_++ == walk_.max_visited();
      if (!full_) level.entries.push_back({vertex, source, ways});
      return {};
    }
    if (vertex == kind.marks.size()) {
      kind.marks.push_back({.hop = UINT32_MAX});
    } else if (prunes_ && vertex < level.first_new) {
      return {};
    }
    Kind::Mark& mark = kind.marks[vertex];
    if (mark.hop != hop_) {
      full_ = visited_++ == walk_.max_visited();
      if (full_) return {};
      mark = {hop_, static_cast<uint32_t>(level.entries.size()), source};
      level.entries.push_back({vertex, source, ways});
      return vertex;
    }
    if (std::exchange(mark.source, source) == source) return {};
    Level::Entry& entry = level.entries[mark.entry];
    entry.parent = std::min(entry.parent, source);
    entry.ways = AddOrSaturate(entry.ways, ways);
    return vertex;
  }

  void Advance() {
    SortLast();
    Level& from = levels_.back();
    std::vector<std::string_view> keys(from.entries.size());
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = from.key(i);
    if (lists_paths_) from.targets.resize(keys.size());

    const pb::Walk::Step& step = StepFrom(hop_++);
    Level next = NewLevel();
    constexpr size_t kUsualDegree = 16;
    constexpr size_t kMostExpected = 1 << 17;
    const size_t expected = std::min(keys.size() * kUsualDegree, kMostExpected);
    next.kind->keys.Expect(expected);
    next.entries.reserve(expected);
    bool any_edge = false;
    Expand(fetcher_, step, keys, walk_.max_degree(), [&](size_t i, Vertices neighbours, bool cut) {
      if (cut) NoteCut(keys[i]);
      any_edge = any_edge || !neighbours.empty();
      const uint64_t ways = from.entries[i].ways;
      for (std::array<VertexTable::Probe, 32> probes; !neighbours.empty();) {
        const Vertices some = neighbours.first(std::min(probes.size(), neighbours.size()));
        neighbours = neighbours.subspan(some.size());
        for (size_t k = 0; k < some.size(); ++k) probes[k] = next.kind->keys.Prepare(some[k]);
        for (size_t k = 0; k < some.size(); ++k) {
          const auto vertex = Reach(next, some[k], probes[k], static_cast<uint32_t>(i), ways);
          if (full_) return false;
          if (lists_paths_ && vertex) from.targets[i].push_back(*vertex);
        }
      }
      return true;
    });
    if (!any_edge) walked_.set_dry_hop(hop_);
    if (!lists_paths_ && !shortest_) levels_.clear();
    levels_.push_back(std::move(next));
    sorted_ = false;
  }

  // Deepens the search from the goal while it is the narrower. Once the two have met, the length of
  // a shortest path is known, and each level keeps only the vertices that lie on one. So the walk
  // comes to the very path that it would have found alone.
  void KeepOnlyOnTheWay() {
    SearchBack& back = back_.value();
    Level& level = levels_.back();
    const auto is_at = [&](uint32_t distance) {
      return [&, distance](const Level::Entry& it) {
        return back.IsAt(level.kind->keys.key(it.vertex), distance);
      };
    };
    while (!length_ && !level.entries.empty()) {
      if (std::ranges::any_of(level.entries, is_at(back.depth()))) {
        length_ = hop_ + back.depth();
      } else if (hop_ + back.depth() == walk_.hops() || back.frontier_size() == 0) {
        level.entries.clear();
      } else if (back.frontier_size() < level.entries.size()) {
        back.Deepen(fetcher_);
      } else {
        return;
      }
    }
    if (!length_) return;
    if (hop_ > *length_) return level.entries.clear();  // The goal has failed a condition.
    std::erase_if(level.entries, std::not_fn(is_at(*length_ - hop_)));
    misled_ = level.entries.empty();
  }

  // Also turns the targets of the level before from vertices into entries.
  void SortLast() {
    if (std::exchange(sorted_, true)) return;
    Level& level = levels_.back();
    Kind& kind = *level.kind;
    level.Sort();
    if (!lists_paths_ || levels_.size() == 1) return;
    for (uint32_t i = 0; i < level.entries.size(); ++i) {
      kind.marks[level.entries[i].vertex].entry = i;
    }
    for (std::vector<uint32_t>& targets : levels_.end()[-2].targets) {
      for (uint32_t& target : targets) target = kind.marks[target].entry;
    }
  }

  void NoteCut(std::string_view vertex) {
    constexpr size_t kMaxNamedCuts = 100;
    walked_.set_cut_vertices(walked_.cut_vertices() + 1);
    cuts_.emplace(hop_, vertex);
    if (cuts_.size() > kMaxNamedCuts) cuts_.erase(std::prev(cuts_.end()));
  }

  // Takes the last level's results.
  void Choose() {
    const Level& level = levels_.back();
    const bool narrowed = walk_.has_result() || !walk_.to().empty();
    if (narrowed && level.kind != &kinds_[walk_.last_kind()]) return;
    const bool filters = walk_.result().request().query().has_filter();
    if (filters || !walk_.count()) SortLast();

    if (walk_.count() && prunes_ && !narrowed) {
      count_ += level.entries.size();
      return;
    }
    const uint64_t wanted = filters || paths_ ? UINT64_MAX : walk_.limit() - count_;
    std::vector<Chosen> chosen;
    for (uint32_t i = 0; i < level.entries.size() && chosen.size() < wanted; ++i) {
      if (first_visits_ && level.entries[i].vertex < level.first_new) continue;
      if (walk_.to().empty() || level.key(i) == walk_.to()) {
        chosen.push_back({hop_, i, level.key(i)});
      }
    }
    if (walk_.has_result() && (filters || !walk_.count())) ReadRows(chosen, filters);
    for (const Chosen& one : chosen) {
      count_ = AddOrSaturate(count_, paths_ ? level.entries[one.entry].ways : 1);
    }
    if (!walk_.count()) chosen_.insert(chosen_.end(), chosen.begin(), chosen.end());
  }

  void ReadRows(std::vector<Chosen>& chosen, bool filters) {
    std::vector<std::string_view> keys(chosen.size());
    std::ranges::transform(chosen, keys.begin(), &Chosen::key);
    LookUp(fetcher_, walk_.result(), keys,
           [&](size_t i, std::string_view values) { chosen[i].columns = columns_.Copy(values); });
    if (filters) {
      std::erase_if(chosen, [](const Chosen& it) { return it.columns.data() == nullptr; });
    }
  }

  void List(const FoundSink& sink) {
    if (paths_) {
      std::map<uint32_t, std::string_view> ends;
      for (const Chosen& one : chosen_) ends.emplace_hint(ends.end(), one.entry, one.columns);
      return ListPaths(levels_, ends, walk_.limit(), deadline_, sink);
    }
    for (const Chosen& one : std::span(chosen_).first(walked_.count())) {
      std::vector<std::string_view> path = {one.key};
      for (uint32_t hop = shortest_ ? one.hop : 0, entry = one.entry; hop > 0; --hop) {
        entry = levels_[hop].entries[entry].parent;
        path.push_back(levels_[hop - 1].key(entry));
      }
      std::ranges::reverse(path);
      sink({one.hop, path, one.columns});
    }
  }

  const pb::Walk& walk_;
  Deadline deadline_;
  pb::Walked walked_;
  Fetcher fetcher_;
  bool paths_;
  bool shortest_;
  bool each_level_;    // Any level may have results, not just the last.
  bool first_visits_;  // A vertex is a result only where it is first met.
  bool prunes_;        // Nor is it expanded again.
  bool lists_paths_;

  std::map<uint32_t, Kind> kinds_;
  std::vector<Level> levels_;  // All so far if a path may be listed, or else just the last.
  uint32_t hop_ = 0;
  bool sorted_ = false;
  uint64_t visited_ = 0;
  bool full_ = false;
  std::set<std::pair<uint32_t, std::string>> cuts_;

  std::optional<SearchBack> back_;
  std::optional<uint32_t> length_;  // Of a shortest path, once the two searches have met.
  bool misled_ = false;

  uint64_t count_ = 0;
  std::vector<Chosen> chosen_;
  Arena columns_;
};

}  // namespace

pb::Walked Run(const pb::Request& request, Peers& peers, Deadline deadline, const FoundSink& sink) {
  const pb::Walk& walk = request.walk();
  if (walk.hops() > kMaxHops || walk.steps_size() > kMaxSteps || walk.max_degree() == 0 ||
      (walk.hops() > 0 && walk.steps().empty())) {
    Fail(Code::kInvalid, "the request is malformed");
  }
  Walker walker(request, peers, deadline);
  pb::Walked walked = walker.Run(sink);
  if (!walker.misled()) return walked;
  pb::Request forward = request;
  forward.mutable_walk()->clear_reverse();
  return Run(forward, peers, deadline, sink);
}

pb::Reply Coordinate(const pb::Request& request, Peers& peers) {
  constexpr std::chrono::seconds kLongest{30};  // Half of an RPC's time.
  constexpr size_t kMaxBytes = 32 << 20;
  pb::Reply reply;
  try {
    std::string all;
    *reply.mutable_walked() = Run(request, peers, Deadline(kLongest), [&](const Found& found) {
      AppendFound(all, found);
      if (all.size() > kMaxBytes) {
        Fail(Code::kNoPath, "the result is larger than {} MiB", kMaxBytes >> 20);
      }
    });
    reply.mutable_walked()->set_found(std::move(all));
  } catch (const Error& error) {
    if (error.code() != Code::kTimeout) throw;
    Fail(Code::kNoPath, "the walk takes more than {} seconds", kLongest.count());
  }
  return reply;
}

}  // namespace harrow::walk
