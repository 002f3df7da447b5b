#include "cache/cached_look_up.h"

#include <set>

#include "base/allowance.h"
#include "scan/merger.h"

namespace harrow::cache {
namespace {

Recipes WithKeys(Recipes recipes) {
  recipes.Add(Recipe::Keys());
  return recipes;
}

// Takes from the front of `ranges` all that lies before `stop`. `from` is where the first goes on.
KeyRanges TakeBefore(const std::string& stop, std::span<const KeyRange>& ranges,
                     const std::string& from) {
  const KeyRange before{"", stop};
  const auto end = std::ranges::partition_point(
      ranges, [&](const KeyRange& it) { return before.EndsAfter(it.start); });
  KeyRanges taken(ranges.begin(), end);
  taken.front().start = from;
  const bool goes_on = !stop.empty() && taken.back().EndsAfter(stop);
  if (goes_on) taken.back().stop = stop;
  ranges = ranges.subspan(taken.size() - (goes_on ? 1 : 0));
  return taken;
}

}  // namespace

bool MayUseCache(const pb::Request& request, Region& region) {
  const auto is_file = [](const Stream& stream) { return !stream.identity.empty(); };
  return !request.no_cache() && std::ranges::any_of(region.snapshot().streams, is_file) &&
         region.cache() != nullptr;
}

// The part of a look-up that lies in one run.
class CachedLookUp::InRun {
 public:
  InRun(CachedLookUp& whole, Run& run, const KeyRanges& ranges)
      : whole_(whole), run_(run), ranges_(ranges), keys_(*run.Find(Recipe::Keys())) {
    FindSpans();
  }

  // Reads the rows that are in doubt. Returns false if that leaves the run nothing to save.
  bool Settle() {
    constexpr size_t kAlwaysFew = 2;
    constexpr size_t kMost = 16 << 10;
    const size_t most = std::min(kMost, kAlwaysFew + rows_ / 2);
    std::set<std::string> keys;
    if (!FindChanged(most, keys) || !FindCutByTime(most, keys)) return false;
    if (keys.empty()) return true;
    for (const std::string& key : keys) in_doubt_.push_back(KeyRange::Row(key));
    places_ = keys_.LowerBounds(StartsOf(in_doubt_));
    constexpr std::chrono::milliseconds kLeastTime{200};
    settled_ = ReadAsSeen(whole_.region_, in_doubt_, whole_.options_, whole_.wanted_,
                          whole_.end_.AtLeast(kLeastTime), whole_.read_);
    if (settled_) settled_keys_ = settled_->Find(Recipe::Keys());
    return settled_.has_value();
  }

  void Give() {
    whole_.weaver_.OpenForPicks(run_, settled_ ? &*settled_ : nullptr);
    ListLists(run_, lists_[Unpacker::kRun]);
    if (settled_) ListLists(*settled_, lists_[Unpacker::kChanges]);
    for (const auto [first, end] : spans_) {
      for (uint32_t row = first; row < end; ++row) {
        const bool replaced = AddSettledUpTo(row);
        if (whole_.resume_) return;
        if (!replaced) Add({Unpacker::kRun, row});
      }
    }
    AddSettledUpTo(UINT32_MAX);
    Flush();
  }

 private:
  using Pick = Weaver::Pick;

  struct Span {
    uint32_t first;
    uint32_t end;
  };

  static std::vector<std::string_view> StartsOf(const KeyRanges& ranges) {
    std::vector<std::string_view> starts(ranges.size());
    std::ranges::transform(ranges, starts.begin(), &KeyRange::start);
    return starts;
  }

  void FindSpans() {
    const std::vector<uint32_t> firsts = keys_.LowerBounds(StartsOf(ranges_));
    spans_.reserve(firsts.size());
    for (size_t i = 0; i < firsts.size(); ++i) {
      const KeyRange& range = ranges_[i];
      uint32_t end = i + 1 < firsts.size() ? firsts[i + 1] : keys_.size();
      if (range.IsOneRow()) {
        end = firsts[i] + (firsts[i] < end && SameBytes(keys_.Text(firsts[i]), range.start));
      } else if (!range.stop.empty()) {
        end = keys_.LowerBound(range.stop, firsts[i], end);
      }
      spans_.push_back({firsts[i], end});
      rows_ += end - firsts[i];
    }
  }

  // These two add to the keys, and return false if they become too many.

  bool FindChanged(size_t most, std::set<std::string>& keys) const {
    const Streams streams =
        whole_.source_.ChangesTo(run_, {ranges_.front().start, ranges_.back().stop});
    if (streams.empty()) return true;
    StreamChoice changes(whole_.region_, streams, StreamChoice::Ttl::kIgnored, whole_.read_);
    scan::Merger merger(changes, ranges_);
    for (scan::Run some = merger.Next(); !some.cells.empty(); some = merger.Next()) {
      for (const Cell& cell : some.cells) {
        if (keys.empty() || cell.row != *keys.rbegin()) keys.emplace_hint(keys.end(), cell.row);
      }
      if (keys.size() > most || whole_.end_.passed()) return false;
    }
    return true;
  }

  bool FindCutByTime(size_t most, std::set<std::string>& keys) const {
    const TimeWindow& window = whole_.window_;
    if (window.Holds(run_.head())) return true;
    const Packed& newest = run_.Find(Recipe::Of(Kind::NEWEST))->units();
    const Packed& spread = run_.Find(Recipe::Of(Kind::SPREAD))->units();
    for (const auto [first, end] : spans_) {
      for (uint32_t row = first; row < end; ++row) {
        if (newest[row] > window.last_ms() ||
            newest[row] - spread[row] < window.firsts().greatest) {
          keys.emplace(keys_.Text(row));
        }
        if (keys.size() > most) return false;
      }
    }
    return true;
  }

  // Those of its lists of cells that may lack a row.
  void ListLists(Run& run, std::vector<const Segment*>& lists) const {
    for (const Recipe& recipe : whole_.wanted_) {
      const Segment* segment = recipe.lists_cells() ? run.Find(recipe) : nullptr;
      if (segment != nullptr &&
          segment->outcomes().bounds().greatest == static_cast<int>(Outcome::kRefused)) {
        lists.push_back(segment);
      }
    }
  }

  std::string_view KeyOf(Pick pick) const {
    return (pick.side == Unpacker::kRun ? &keys_ : settled_keys_)->Text(pick.row);
  }

  // Adds the settled rows that do not come after that one of the run. Returns whether it is itself
  // in doubt.
  bool AddSettledUpTo(uint32_t row) {
    bool replaced = false;
    for (; next_in_doubt_ < places_.size() && places_[next_in_doubt_] <= row; ++next_in_doubt_) {
      const std::string& key = in_doubt_[next_in_doubt_].start;
      replaced = row < keys_.size() && keys_.Text(row) == key;
      if (next_settled_ < settled_keys_->size() && settled_keys_->Text(next_settled_) == key) {
        Add({Unpacker::kChanges, next_settled_++});
      }
    }
    return replaced;
  }

  void Add(Pick pick) {
    const auto lacks_it = [&](const Segment* it) {
      return it->outcome(pick.row) == Outcome::kRefused;
    };
    if (std::ranges::any_of(lists_[pick.side], lacks_it)) {
      Flush();
      return whole_.LeaveToBlocks({KeyRange::Row(KeyOf(pick))});
    }
    if (picks_.empty()) {
      if (!whole_.GoesOnAt(KeyOf(pick))) return;
      room_ = whole_.to_->room();
    }
    picks_.push_back(pick);
    if (picks_.size() == room_) Flush();
  }

  void Flush() {
    if (picks_.empty()) return;
    RowTaker& to = *whole_.to_;
    whole_.advanced_ = true;
    try {
      if (!to.Take(whole_.weaver_.Gather(picks_), true)) {
        for (const Pick pick : picks_) whole_.LeaveToBlocks({KeyRange::Row(KeyOf(pick))});
      }
    } catch (const TooMuchText&) {
      throw;
    } catch (const Error& error) {
      if (error.code() != Code::kInvalid) throw;
      for (const Pick pick : picks_) to.Replay(KeyRange::Row(KeyOf(pick)));
      throw;
    }
    picks_.clear();
  }

  CachedLookUp& whole_;
  Run& run_;
  const KeyRanges& ranges_;
  const Segment& keys_;
  std::vector<Span> spans_;  // The run's rows in each range.
  size_t rows_ = 0;          // In them all.

  KeyRanges in_doubt_;            // A row each.
  std::vector<uint32_t> places_;  // For each, the first row of the run that is not before it.
  std::optional<Run> settled_;    // Those of them that exist.
  const Segment* settled_keys_ = nullptr;
  size_t next_in_doubt_ = 0;
  uint32_t next_settled_ = 0;

  std::array<std::vector<const Segment*>, 2> lists_;  // By side.
  std::vector<Pick> picks_;                           // Of the next batch.
  size_t room_ = 0;
};

CachedLookUp::CachedLookUp(Region& region, const scan::ReadOptions& options, const Recipes& wanted,
                           Deadline end)
    : region_(region),
      store_(*region.cache()),
      options_(options),
      wanted_(WithKeys(wanted)),
      window_(region.snapshot(), options),
      weaver_(region.snapshot(), wanted_, &window_),
      source_(region, store_, weaver_, window_, {FillPolicy::When::kNever}, end),
      end_(end) {}

// With no run, what any could need.
Recipes CachedLookUp::NeededOf(const pb::RunHead* run) const {
  Recipes needed = wanted_;
  if (run != nullptr ? window_.Holds(*run) : window_.IsAllTime()) return needed;
  needed.Add(Recipe::Of(Kind::NEWEST));
  needed.Add(Recipe::Of(Kind::SPREAD));
  return needed;
}

// Where segments are read whole, the ranges must be many, and spread over much of the run.
bool CachedLookUp::IsWorthLoading(Run& run, const KeyRanges& ranges) const {
  if (store_.LoadsInPlace()) return true;
  const Segment* strips = run.Find(Recipe::Of(Kind::STRIPS));
  if (strips == nullptr || ranges.size() < run.strips()) return false;
  const size_t first = strips->LowerBound(ranges.front().start, 0, strips->size());
  return strips->LowerBound(ranges.back().start, first, strips->size()) - first >= run.strips() / 2;
}

void CachedLookUp::LeaveToBlocks(const KeyRanges& ranges) {
  for_blocks_.insert(for_blocks_.end(), ranges.begin(), ranges.end());
}

// Sees to all the rows before that one, and says whether the page has room for more.
bool CachedLookUp::GoesOnAt(std::string_view row) {
  if (!resume_ && !for_blocks_.empty()) {
    resume_ = to_->ReadBlocks(std::exchange(for_blocks_, {}));
    advanced_ = true;
  }
  if (!resume_ && advanced_ && (to_->room() == 0 || end_.passed())) resume_ = row;
  return !resume_;
}

std::optional<std::string> CachedLookUp::Scan(const KeyRanges& ranges, RowTaker& to) {
  if (to.room() == 0) return to.ReadBlocks(ranges);  // They make progress even so.
  to_ = &to;
  size_t missed = 0;
  std::string from;
  for (std::span rest = ranges; !rest.empty() && !resume_;) {
    from = std::max(from, rest.front().start);
    RunSource::Part part = source_.NextAsKept({from, ranges.back().stop});
    const KeyRanges here = TakeBefore(part.rows.stop, rest, from);
    from = part.rows.stop;
    if (!part.run || window_.Undeletes(part.run->head()) || !IsWorthLoading(*part.run, here)) {
      missed += part.run ? 0 : here.size();
      LeaveToBlocks(here);
    } else if (!part.run->Lacking(NeededOf(&part.run->head())).empty()) {
      missed += here.size();
      LeaveToBlocks(here);
    } else if (GoesOnAt(here.front().start)) {
      InRun in_run(*this, *part.run, here);
      in_run.Settle() ? in_run.Give() : LeaveToBlocks(here);
    }
  }
  if (!resume_ && !for_blocks_.empty()) resume_ = to.ReadBlocks(for_blocks_);
  if (missed > 0) {
    std::vector<std::string> names;
    for (const Recipe& recipe : NeededOf(nullptr)) names.push_back(recipe.name());
    store_.NoteMisses(names, missed);
  }
  return resume_;
}

}  // namespace harrow::cache
