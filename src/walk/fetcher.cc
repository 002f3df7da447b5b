#include "walk/fetcher.h"

#include <algorithm>
#include <list>
#include <map>

#include "base/arena.h"
#include "base/escape.h"
#include "expr/query.h"
#include "protocol/coverage.h"
#include "protocol/wire.h"

namespace harrow::walk {
namespace {

// A page that ends early is sent its remaining ranges again, so a call takes only so many.
constexpr size_t kMaxPieceRanges = 4096;
// With fewer ranges than this, a second batch for a server costs more than it saves.
constexpr size_t kFullBatchRanges = 256;
// A batch's replies take about 2 MiB at most, so this bounds a round's memory.
constexpr size_t kMaxRoundBatches = 64;

const Shard& ShardOf(const std::vector<Shard>& shards, std::string_view row) {
  const auto found = std::ranges::partition_point(
      shards, [&](const Shard& shard) { return !shard.range.EndsAfter(row); });
  if (found == shards.end() || !found->range.Contains(row)) {
    Fail(Code::kUnavailable, "no region is open at row {}", Quote(row));
  }
  return *found;
}

}  // namespace

class Fetcher::Run {
 public:
  Run(const Fetcher& fetcher, const Job& job)
      : fetcher_(fetcher), peers_(fetcher.peers_), job_(job), table_(job.read.table()) {}

  void ToEnd() {
    for (Backoff backoff(fetcher_.deadline_); !stopped_ && !(divided_ && pieces_.empty());) {
      fetcher_.deadline_.Check();
      const std::optional<Failure> failure = RunRound();
      if (!failure) {
        backoff = Backoff(fetcher_.deadline_);
        continue;
      }
      if (failure->error.code() != Code::kBusy) peers_.Forget(table_);
      fetcher_.account_.set_retries(fetcher_.account_.retries() + 1);
      try {
        throw Error(failure->error);  // Pause() must be called while it is being handled.
      } catch (const Error& error) {
        backoff.Pause(error, fmt::format("{} of {}", failure->rows.ToString(), Quote(table_)));
      }
    }
  }

 private:
  // Neighbouring ranges, read in order.
  struct Piece {
    size_t next;
    size_t end;
    std::string from = {};                  // All before this row has been read.
    std::optional<std::string> after = {};  // And that row up to this qualifier.
    KeyRange asked = {};

    // What ranges[next] has had so far. The first `kept` lie in `store`, and the rest in a page.
    std::vector<std::string_view> items = {};
    size_t kept = 0;
    Arena store = {};
    bool cut = false;
  };

  struct Failure {
    Error error;
    KeyRange rows;
  };

  struct Round {
    std::vector<Peers::Batch> batches;
    std::vector<std::vector<Piece*>> pieces;  // Those of the calls.
  };

  std::optional<Failure> RunRound() {
    Round round;
    try {
      round = PlanRound();
    } catch (const Error& error) {
      return Failure{error, {job_.ranges.front().start, job_.ranges.back().stop}};
    }
    pb::Walked& account = fetcher_.account_;
    account.set_calls(account.calls() + round.batches.size());
    const auto replies = peers_.Run(table_, std::move(round.batches));

    std::optional<Failure> failure;
    for (size_t batch = 0; batch < round.pieces.size(); ++batch) {
      if (batch >= replies.size() || replies[batch].empty()) FailPage("nothing");
      for (size_t i = 0; i < std::min(replies[batch].size(), round.pieces[batch].size()); ++i) {
        const pb::Reply& page = replies[batch][i];
        Piece& piece = *round.pieces[batch][i];
        if (!page.has_error()) {
          Accept(page, piece);
        } else if (!failure || failure->error.code() == Code::kBusy) {
          failure = {{static_cast<Code>(page.error().code()), page.error().message()}, piece.asked};
        }
      }
    }
    pieces_.remove_if([](const Piece& piece) { return piece.next == piece.end; });
    return stopped_ ? std::nullopt : failure;
  }

  // Only for speed: a piece that comes to span regions reads them in turn.
  void Divide(const std::vector<Shard>& shards) {
    const KeyRanges& ranges = job_.ranges;
    std::list<Piece> pieces;
    for (size_t first = 0, end = 0; first < ranges.size(); first = end) {
      const KeyRange& shard = ShardOf(shards, ranges[first].start).range;
      const size_t limit = std::min(first + kMaxPieceRanges, ranges.size());
      while (end < limit && shard.EndsAfter(ranges[end].start)) ++end;
      pieces.push_back({first, end, ranges[first].start});
    }
    pieces_ = std::move(pieces);
    divided_ = true;
  }

  Round PlanRound() {
    struct Load {
      int batches = 0;
      size_t batch = 0;  // The last.
      size_t ranges = kFullBatchRanges;
    };
    const std::vector<Shard>& shards = peers_.Locate(table_);
    if (!divided_) Divide(shards);
    const int per_server = peers_.batches_per_server(table_);
    std::map<std::string_view, Load> loads;
    Round round;
    for (Piece& piece : pieces_) {
      const Shard& shard = ShardOf(shards, piece.from);
      Load& load = loads[shard.server];
      if (load.ranges >= kFullBatchRanges) {
        if (load.batches >= per_server || round.batches.size() == kMaxRoundBatches) continue;
        load = {load.batches + 1, round.batches.size(), 0};
        round.batches.emplace_back();
        round.pieces.emplace_back();
      }
      load.ranges += piece.end - piece.next;
      round.batches[load.batch].push_back({shard, RequestFor(piece, shard.range)});
      round.pieces[load.batch].push_back(&piece);
    }
    return round;
  }

  pb::Request RequestFor(Piece& piece, const KeyRange& shard) const {
    const pb::Request& walk = fetcher_.walk_;
    pb::Request request = job_.read.request();
    request.clear_ranges();
    request.set_protocol(pb::CURRENT);
    request.set_look_up(true);
    request.set_path(walk.path());
    request.set_time_from_ms(walk.time_from_ms());
    request.set_time_to_ms(walk.time_to_ms());
    request.set_page_rows(walk.page_rows());
    if (piece.after) request.mutable_edges()->set_after(*piece.after);
    request.set_no_cache(walk.no_cache());
    const auto all = std::span(job_.ranges).subspan(piece.next, piece.end - piece.next);
    const auto later = std::ranges::partition_point(
        all.subspan(1), [&](const KeyRange& it) { return shard.EndsAfter(it.start); });
    const std::span here(all.begin(), later);
    pb::Range* last = request.add_ranges();
    if (std::ranges::all_of(here, &KeyRange::IsOneRow)) {
      for (const KeyRange& row : here) AppendDelimited(*request.mutable_keys(), row.start);
      ToWire({piece.from, here.back().stop}, last);
    } else {
      ToWire({piece.from, here.front().stop}, last);
      for (const KeyRange& range : here.subspan(1)) ToWire(range, last = request.add_ranges());
    }
    if (!shard.stop.empty() && FromWire(*last).EndsAfter(shard.stop)) last->set_stop(shard.stop);
    piece.asked = {piece.from, last->stop()};
    return request;
  }

  [[noreturn]] void FailPage(std::string_view answered) const {
    Fail(Code::kCorrupt, "a hop in table {} was answered for {}", Quote(table_), answered);
  }

  void Accept(const pb::Reply& page, Piece& piece) {
    const std::string stop = CheckCoverage(piece.asked, page, piece.after).stop;
    const bool in_row = page.edges().has_last_qualifier();
    Count(page);

    job_.parse(page, [&](std::string_view row, Items items) {
      while (piece.next < piece.end && !job_.ranges[piece.next].EndsAfter(row)) Close(piece);
      if (piece.next == piece.end || row < job_.ranges[piece.next].start) FailPage(Quote(row));
      const uint64_t room = job_.max_items - piece.items.size();
      piece.cut = piece.cut || items.size() > room;
      items = items.first(std::min<uint64_t>(items.size(), room));
      piece.items.insert(piece.items.end(), items.begin(), items.end());
    });
    while (piece.next < piece.end &&
           (piece.cut || stop.empty() || !job_.ranges[piece.next].EndsAfter(stop))) {
      Close(piece);
    }
    if (piece.next == piece.end) return;
    piece.from = std::max(stop, job_.ranges[piece.next].start);
    piece.after.reset();
    if (in_row && piece.from == stop) piece.after = page.edges().last_qualifier();
    for (; piece.kept < piece.items.size(); ++piece.kept) {
      piece.items[piece.kept] = piece.store.Copy(piece.items[piece.kept]);
    }
  }

  void Close(Piece& piece) {
    if (!stopped_ && (!piece.items.empty() || piece.cut)) {
      stopped_ = !job_.visit(piece.next, piece.items, piece.cut);
    }
    ++piece.next;
    piece.items.clear();
    piece.kept = 0;
    piece.store.Clear();
    piece.cut = false;
  }

  void Count(const pb::Reply& page) const {
    pb::Walked& account = fetcher_.account_;
    account.mutable_pages()->Resize(pb::Path_ARRAYSIZE, 0);
    account.set_pages(page.path(), account.pages(page.path()) + 1);
    account.set_rows_read(account.rows_read() + page.rows_read());
    account.set_rows_cached(account.rows_cached() + page.rows_cached());
    account.set_blocks_read(account.blocks_read() + page.blocks_read());
    account.set_bytes(account.bytes() + page.ByteSizeLong() + page.scanned_bytes());
    if (!page.reason().empty() && std::ranges::count(account.reasons(), page.reason()) == 0) {
      account.add_reasons(page.reason());
    }
    const auto& columns = job_.read.request().query().columns();
    for (int i = 0; page.rows_read() > 0 && i < std::min(columns.size(), page.column_seen_size());
         ++i) {
      const int at = expr::FindOrAdd(columns[i], *account.mutable_columns());
      account.mutable_column_seen()->Resize(account.columns_size(), false);
      if (page.column_seen(i)) account.set_column_seen(at, true);
    }
  }

  const Fetcher& fetcher_;
  Peers& peers_;
  const Job& job_;
  const std::string& table_;
  std::list<Piece> pieces_;
  bool divided_ = false;
  bool stopped_ = false;
};

void Fetcher::Fetch(const Job& job) const {
  if (!job.ranges.empty()) Run(*this, job).ToEnd();
}

}  // namespace harrow::walk
