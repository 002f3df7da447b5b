#include "client/fan_out.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/allowance.h"
#include "base/byte_reader.h"
#include "base/escape.h"
#include "column/vector.h"
#include "protocol/coverage.h"
#include "protocol/wire.h"

namespace harrow::client {
namespace {

constexpr size_t kMaxThreads = 64;

// Rows that are still to be accepted. Every requested row lies in exactly one piece until its page
// is accepted; that is the whole of the coverage check.
struct Piece {
  KeyRanges ranges;
  Shard shard;
  Backoff backoff;
  double share = 0;  // Of the whole request.
  bool running = false;
  std::optional<pb::Reply> page = {};  // Done, and waiting for its turn.
  Clock::duration took{};
};

KeyRange Span(const KeyRanges& ranges) { return {ranges.front().start, ranges.back().stop}; }

std::vector<Piece> Divide(Table& table, const pb::Request& request, const KeyRanges& ranges,
                          const Backoff& backoff, double share) {
  std::vector<Piece> pieces;
  KeyRanges all;
  const KeyRange span = Span(ranges);
  for (Shard& shard : request.has_method() ? table.LocateRegions(span) : table.Locate(span)) {
    KeyRanges inside = Intersect(ranges, {shard.range});
    all.insert(all.end(), inside.begin(), inside.end());
    if (!inside.empty()) pieces.push_back({std::move(inside), std::move(shard), backoff});
  }
  if (!InOrderAndApart(all) || Unite(all) != Unite(ranges)) {
    Fail(Code::kCorrupt, "the table's regions do not tile {}", Span(ranges).ToString());
  }
  for (Piece& piece : pieces) piece.share = share / static_cast<double>(pieces.size());
  return pieces;
}

// How much of the range lies from `key` on, were its keys spread evenly.
double ShareFrom(const KeyRange& range, std::string_view key) {
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(range.start, range.stop).in1 - range.start.begin());
  const auto place = [&](std::string_view bytes) {
    std::string word(bytes.substr(shared, sizeof(uint64_t)));
    word.resize(sizeof(uint64_t));
    return static_cast<double>(LoadBig<uint64_t>(word.data()));
  };
  if (range.stop.empty() || place(range.stop) <= place(range.start)) return 1;
  return (place(range.stop) - place(key)) / (place(range.stop) - place(range.start));
}

KeyRanges Remainder(const KeyRanges& ranges, const pb::Reply& page) {
  return Intersect(ranges, Complement({CheckCoverage(Span(ranges), page)}));
}

class Dispatcher {
 public:
  Dispatcher(Table& table, const pb::Request& request, PageOrder order, const ReadOptions& options,
             Stats& stats, const std::function<bool(const pb::Reply&)>& accept)
      : table_(table),
        request_(request),
        order_(order),
        options_(options),
        stats_(stats),
        accept_(accept) {}

  void Run(const KeyRanges& ranges) {
    Add(Divide(table_, request_, ranges, Backoff(options_.deadline), 1));
    Report();
    for (const auto& [start, piece] : pieces_) calls_[piece.shard.server] = 0;
    const size_t wanted =
        options_.parallel > 0 ? options_.parallel : calls_.size() * table_.calls_per_server();
    calls_per_server_ = static_cast<int>((wanted + calls_.size() - 1) / calls_.size());
    threads_ = std::min({wanted, pieces_.size(), kMaxThreads});
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < threads_; ++i) helpers.emplace_back([this] { Work(); });
      Work();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void Add(std::vector<Piece> pieces) {
    for (Piece& piece : pieces) {
      std::string start = piece.ranges.front().start;
      pieces_.emplace(std::move(start), std::move(piece));
    }
  }

  void Work() {
    const Allowance allowance(options_.deadline, options_.memory_bytes);
    Lock lock(mutex_);
    while (!stopped_ && !pieces_.empty()) {
      Piece* piece = Choose();
      if (piece == nullptr) {
        changed_.wait(lock);
        continue;
      }
      try {
        Advance(*piece, lock);
      } catch (...) {
        if (!lock) lock.lock();
        if (!stopped_) failure_ = std::current_exception();
        stopped_ = true;
      }
      changed_.notify_all();
    }
  }

  // Only the first piece may start once enough pages are waiting for it.
  Piece* Choose() {
    for (auto& [start, piece] : pieces_) {
      if (!piece.running && !piece.page && calls_[piece.shard.server] < calls_per_server_) {
        return &piece;
      }
      if (waiting_pages_ >= threads_) break;
    }
    return nullptr;
  }

  // Makes one call for the piece. The lock is held on entry and on return, but not during the call.
  void Advance(Piece& piece, Lock& lock) {
    options_.deadline.Check();
    piece.running = true;
    int& calls = ++calls_[piece.shard.server];
    ++stats_.client_calls;
    const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(spent_);
    lock.unlock();

    // Each thread may hold a page in several forms, and have another waiting.
    constexpr size_t kCopiesOfPage = 8;
    const Clock::time_point started = Clock::now();
    pb::Request request = request_;
    if (spent.count() > 0) request.set_spent_ms(spent.count());
    request.set_page_bytes(options_.memory_bytes / kCopiesOfPage / threads_);
    for (const KeyRange& range : piece.ranges) ToWire(range, request.add_ranges());
    std::optional<pb::Reply> page;
    std::vector<Piece> rest;
    bool refused = false;
    try {
      page = RunPage(piece.shard, request);
      if (KeyRanges left = Remainder(piece.ranges, *page); !left.empty()) {
        const double share = piece.share * ShareFrom(Span(piece.ranges), left.front().start);
        rest.push_back({std::move(left), piece.shard, Backoff(options_.deadline), share});
        piece.share -= share;
      }
    } catch (const Error& error) {
      refused = error.code() == Code::kBusy;
      piece.backoff.Pause(error, Span(piece.ranges).ToString());
      rest = Divide(table_, request_, piece.ranges, piece.backoff, piece.share);
    }

    lock.lock();
    --calls;
    const auto entry = pieces_.find(piece.ranges.front().start);
    const bool done = page.has_value();
    if (done) {
      piece.page = std::move(page);
      spent_ += piece.took = Clock::now() - started;
      ++waiting_pages_;
    } else {
      pieces_.erase(entry);
      ++stats_.retries;
      if (!refused) ++stats_.lost_calls;
    }
    Add(std::move(rest));
    if (order_ != PageOrder::kByKey && done) Deliver(entry, lock);
    while (!pieces_.empty() && pieces_.begin()->second.page) Deliver(pieces_.begin(), lock);
  }

  // A page that makes too much text here runs again with fewer rows at once. In the end that is one
  // row, on one thread at a time.
  pb::Reply RunPage(const Shard& shard, pb::Request& request) {
    constexpr uint32_t kShrinkage = 8;
    for (;;) {
      const uint32_t rows = batch_rows_;
      std::unique_lock alone(alone_, std::defer_lock);
      if (rows == 1) alone.lock();
      if (rows < kBatchRows) {
        const uint32_t asked = request_.query().batch_rows();
        request.mutable_query()->set_batch_rows(asked > 0 ? std::min(asked, rows) : rows);
      }
      try {
        const Allowance allowance(options_.deadline, options_.memory_bytes, alone ? 1 : threads_);
        return table_.Run(shard, request);
      } catch (const TooMuchText&) {
        if (rows == 1 || !request.has_query()) throw;
        batch_rows_ = rows / kShrinkage;
      }
    }
  }

  void Deliver(std::map<std::string, Piece>::iterator entry, Lock& lock) {
    const auto taken = pieces_.extract(entry);
    const pb::Reply& page = *taken.mapped().page;
    --waiting_pages_;
    if (stopped_) return;
    Record(taken.mapped(), page);
    progress_.rows += page.rows_read();
    progress_.share = progress_.share.value_or(0) + taken.mapped().share;
    Report();
    if (order_ == PageOrder::kAtOnce) {
      changed_.notify_all();
      lock.unlock();
    }
    const bool more = accept_(page);
    if (!lock) lock.lock();
    if (!more) stopped_ = true;
  }

  void Report() const {
    if (options_.watch) options_.watch(progress_);
  }

  void Record(const Piece& piece, const pb::Reply& page) {
    Stats::Server& server = stats_.servers[piece.shard.server];
    ++server.pages;
    server.rows_read += page.rows_read();
    server.blocks_read += page.blocks_read();
    server.returned += page.rows().count() + page.groups().count();
    server.time += piece.took;
    stats_.bad_cells += page.bad_cells();
    if (page.has_path()) ++stats_.paths[page.path()];
    stats_.rows_read += page.rows_read();
    stats_.blocks_read += page.blocks_read();
    stats_.bytes_received += page.ByteSizeLong() + page.scanned_bytes();
    if (!page.reason().empty()) stats_.notes.insert(Escape(page.reason()));
  }

  Table& table_;
  const pb::Request& request_;
  PageOrder order_;
  const ReadOptions& options_;
  size_t threads_ = 1;
  int calls_per_server_ = 1;
  std::atomic<uint32_t> batch_rows_ = kBatchRows;
  std::mutex alone_;

  std::mutex mutex_;  // Guards all below. A running piece belongs to its thread.
  std::condition_variable changed_;
  Stats& stats_;
  const std::function<bool(const pb::Reply&)>& accept_;
  std::map<std::string, Piece> pieces_;  // By first key.
  std::map<std::string, int> calls_;     // In flight, by server.
  Progress progress_{"reading"};
  Clock::duration spent_{};  // By all pages so far.
  size_t waiting_pages_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

pb::Request StampedRequest(pb::Request request, const ReadOptions& options) {
  request.set_path(options.path);
  request.set_time_from_ms(options.time_from_ms);
  request.set_time_to_ms(options.time_to_ms);
  request.set_page_rows(options.page_rows);
  return request;
}

void FanOut(Table& table, pb::Request request, const KeyRanges& ranges, PageOrder order,
            const ReadOptions& options, Stats& stats,
            const std::function<bool(const pb::Reply&)>& accept) {
  if (ranges.empty()) return;
  request = StampedRequest(std::move(request), options);
  Dispatcher(table, request, order, options, stats, accept).Run(ranges);
}

}  // namespace harrow::client
