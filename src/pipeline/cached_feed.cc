#include "pipeline/cached_feed.h"

#include "cache/cached_look_up.h"
#include "cache/cached_scan.h"

namespace harrow::pipeline {
namespace {

// No segment holds whole cells. But it can tell how many a row has, or else which rows pass the
// filter, so that only those are read from blocks.
enum class CellUse { kNone, kCount, kAfterFilter };

CellUse CellUseOf(const pb::Request& request, const pb::Query& query, const Operator& to) {
  if (query.cells().empty()) return CellUse::kNone;
  return to.OnlyCountsCells() && request.versions() == 1 ? CellUse::kCount : CellUse::kAfterFilter;
}

cache::FillPolicy PolicyOf(const pb::Request& request) {
  using When = cache::FillPolicy::When;
  cache::FillPolicy policy;
  // A page that wants a few rows may well end at once.
  policy.when = request.has_fill()
                    ? When::kAlways
                    : (request.has_wanted_rows() ? When::kNever : When::kIfWorthwhile);
  policy.run_bytes = MaxRunBytes();
  return policy;
}

// What a query and its operator read from segments.
struct Needs : cache::QueryRecipes {
  Needs(const pb::Request& request, const pb::Query& query, const Operator& to)
      : QueryRecipes(query), cell_use(CellUseOf(request, query, to)) {
    // With no keys, a page can end only between two strips.
    const bool ends_anywhere = request.page_rows() > 0 || query.batch_rows() > 0;
    if (ends_anywhere || (to.ReadsKeys() && cell_use != CellUse::kAfterFilter)) {
      keys = recipes.Add(cache::Recipe::Keys());
    }
    if (cell_use != CellUse::kCount) return;
    pb::SegmentName count;
    count.set_kind(pb::SegmentName::CELLS);
    *count.mutable_cells() = query.cells();
    counts = recipes.Add(cache::Recipe(std::move(count)));
  }

  CellUse cell_use;
  std::optional<size_t> keys;
  std::optional<size_t> counts;
};

// A scan searches the store for each of its ranges, and fills it as it goes. A look-up does
// neither.
bool IsLookUp(const pb::Request& request, const KeyRanges& ranges) {
  constexpr size_t kMaxScannedRanges = 256;
  return request.look_up() || ranges.size() > kMaxScannedRanges ||
         std::ranges::all_of(ranges, &KeyRange::IsOneRow);
}

class CachedFeeder : public cache::RowTaker {
 public:
  CachedFeeder(const pb::Request& request, const pb::Query& query, const Needs& needs,
               cache::Weaver& weaver, Operator& to, const BlockFeed& blocks)
      : query_(query),
        to_(to),
        blocks_(blocks),
        needs_(needs),
        weaver_(weaver),
        unused_inputs_(MakeInputs(query)),
        evaluator_(query.expressions(), unused_inputs_, &query),
        max_rows_(scan::MaxRowsOf(request)) {
    for (const auto& [expression, recipe] : needs_.supplies) {
      const bool is_time = needs_.recipes[recipe].kind() == pb::SegmentName::AGES;
      evaluator_.Supply(expression,
                        is_time ? weaver_.Timestamps(recipe) : weaver_[recipe].column());
    }
    progress_.columns_seen.resize(query.columns_size());
    if (query.grouped() && !needs_.keys) weaver_.AllowAnyOrder();
  }

  // `reading` is a scan or a look-up, whose weaver this has.
  ScanProgress Run(auto& reading, const KeyRanges& ranges) {
    const std::optional<std::string> resume = reading.Scan(ranges, *this);
    if (!progress_.resume) progress_.resume = resume;
    progress_.blocks_read += reading.blocks_read();
    return progress_;
  }

  bool Take(Rows rows, bool was_cached) override {
    const uint64_t bad_before = evaluator_.bad_cells();
    expr::Selection passed = evaluator_.Begin(rows);
    if (query_.has_filter()) passed = evaluator_.Filter(query_.filter(), passed);
    size_t count = rows.size();
    if (needs_.cell_use != CellUse::kAfterFilter) {
      count = Pass(rows, passed);
    } else if (!passed.rows.empty()) {
      return false;
    }
    NoteColumns(rows);
    progress_.rows_read += count;
    progress_.rows_cached += was_cached ? count : 0;
    progress_.bad_cells += evaluator_.bad_cells() - bad_before;
    return true;
  }

  std::optional<std::string> ReadBlocks(const KeyRanges& ranges) override {
    if (progress_.resume || progress_.rows_read == max_rows_) return ranges.front().start;
    const ScanProgress read = blocks_(ranges, max_rows_ - progress_.rows_read);
    progress_.rows_read += read.rows_read;
    progress_.blocks_read += read.blocks_read;
    return read.resume;
  }

  void Replay(const KeyRange& rows) override {
    for (KeyRange rest = rows;;) {
      const std::optional<std::string> resume = blocks_({rest}, UINT64_MAX).resume;
      if (!resume || *resume <= rest.start) return;
      rest.start = *resume;
    }
  }

  size_t room() const override {
    if (progress_.resume || to_.Full()) return 0;
    const size_t batch_rows = query_.batch_rows() > 0 ? query_.batch_rows() : kBatchRows;
    return std::min({kBatchRows, batch_rows, max_rows_ - progress_.rows_read});
  }

 private:
  // Every input that the query reads is supplied. The evaluator looks at these only for messages.
  static std::vector<Vector> MakeInputs(const pb::Query& query) {
    std::vector<Vector> inputs;
    while (std::ssize(inputs) <= query.columns_size()) inputs.emplace_back(pb::TEXT);
    return inputs;
  }

  // Returns how many of the rows the operator is done with.
  size_t Pass(Rows rows, expr::Selection passed) {
    if (needs_.counts) {
      const int64_t* counts = weaver_[*needs_.counts].column().values->narrow()->units;
      for (size_t row = 0; row < EndOf(rows); ++row) {
        first_cell_[row + 1] = first_cell_[row] + counts[row];
      }
    }
    const std::string_view* keys =
        needs_.keys ? weaver_[*needs_.keys].column().values->values<std::string_view>() : nullptr;
    const size_t taken = to_.Take({query_, evaluator_, passed, keys, {}, first_cell_.data()});
    if (taken == passed.rows.size()) return rows.size();
    progress_.resume = keys[passed.rows[taken]];
    return std::ranges::lower_bound(rows, passed.rows[taken]) - rows.begin();
  }

  void NoteColumns(Rows rows) {
    for (size_t i = 0; i < needs_.witnesses.size(); ++i) {
      if (progress_.columns_seen[i]) continue;
      const Outcome* outcomes = weaver_[needs_.witnesses[i]].outcomes();
      progress_.columns_seen[i] = std::ranges::any_of(
          rows, [&](uint16_t row) { return outcomes[row] != Outcome::kAbsent; });
    }
  }

  const pb::Query& query_;
  Operator& to_;
  const BlockFeed& blocks_;
  const Needs& needs_;
  cache::Weaver& weaver_;
  std::vector<Vector> unused_inputs_;
  expr::Evaluator evaluator_;
  uint64_t max_rows_;
  std::array<size_t, kBatchRows + 1> first_cell_{};
  ScanProgress progress_;
};

}  // namespace

bool UsesCache(const pb::Request& request, const KeyRanges& ranges, const pb::Query& query,
               Region& region, const Operator& to) {
  const CellUse cell_use = CellUseOf(request, query, to);
  if (query.cell_rows() || !query.expected().empty() || request.versions() == 0 ||
      !cache::MayUseCache(request, region)) {
    return false;
  }
  if (IsLookUp(request, ranges)) {
    // For fewer, to find the run costs as much as their blocks.
    constexpr size_t kFewestRanges = 4;
    return ranges.size() >= kFewestRanges && cell_use != CellUse::kAfterFilter;
  }
  return query.has_filter() || (!request.has_wanted_rows() && cell_use != CellUse::kAfterFilter);
}

ScanProgress FeedFromCache(const pb::Request& request, const KeyRanges& ranges,
                           const pb::Query& query, Region& region, Deadline end, Operator& to,
                           const BlockFeed& blocks) {
  const Needs needs(request, query, to);
  const auto run = [&](auto reading) {
    return CachedFeeder(request, query, needs, reading.weaver(), to, blocks).Run(reading, ranges);
  };
  const scan::ReadOptions options = scan::OptionsOf(request);
  return IsLookUp(request, ranges)
             ? run(cache::CachedLookUp(region, options, needs.recipes, end))
             : run(cache::CachedScan(region, options, needs.recipes, PolicyOf(request), end));
}

ScanProgress FillCache(const pb::Request& request, Region& region, Deadline end, pb::Reply& reply) {
  if (!cache::MayUseCache(request, region)) {
    reply.set_filled(region.cache() != nullptr);
    return {};
  }
  cache::Recipes recipes;
  for (const std::string& name : request.fill().segments()) recipes.Add(cache::Recipe::Named(name));
  cache::CachedScan scan(region, {}, recipes, PolicyOf(request), end);
  ScanProgress progress{scan.Fill(RangesOf(request))};
  progress.rows_read = scan.rows_met();
  reply.set_filled(scan.all_kept());
  progress.blocks_read = scan.blocks_read();
  return progress;
}

}  // namespace harrow::pipeline
