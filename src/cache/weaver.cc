#include "cache/weaver.h"

#include "column/simd.h"

namespace harrow::cache {

Weaver::Weaver(const Snapshot& snapshot, const Recipes& wanted, const TimeWindow* window)
    : snapshot_(snapshot),
      window_(window),
      recipes_(wanted),
      wanted_(wanted.size()),
      counts_cells_(std::ranges::count(wanted, Kind::CELLS, &Recipe::kind) > 0) {
  recipes_.Add(wanted.KeysAndTimes());
  newest_ = recipes_.Add(Recipe::Of(Kind::NEWEST));
  spread_ = recipes_.Add(Recipe::Of(Kind::SPREAD));
  for (const Recipe& recipe : recipes_.Times()) {
    if (recipe.kind() == Kind::AGES) ages_.push_back(recipes_.Add(recipe));
  }
  for (const Recipe& recipe : recipes_) {
    Strand& strand = strands_.emplace_back(recipe);
    if (!recipe.parts().has_column()) continue;
    const size_t ages = recipes_.Add(Recipe::Of(Kind::AGES, recipe.parts().column()));
    strand.column = std::ranges::find(ages_, ages) - ages_.begin();
    if (window != nullptr) strand.first_ms = window->FirstMs(recipe.parts().column().family());
  }
}

Recipes Weaver::NeededOf(const pb::RunHead& run) const {
  Recipes needed;
  needed.assign(recipes_.begin(), recipes_.begin() + static_cast<ptrdiff_t>(wanted_));
  needed.Add(Recipe::Of(Kind::STRIPS));
  if (window_ == nullptr || window_->Holds(run)) return needed;
  needed.Add(needed.Times());
  if (counts_cells_ || run.newest_ms() > window_->last_ms()) needed.Add(Recipe::Of(Kind::SPREAD));
  return needed;
}

const DecodedColumn& Weaver::Timestamps(size_t ages) { return clocks_.emplace_back(ages).column; }

void Weaver::Open(Run& run, Changes* changes, const KeyRange& part) {
  if (changes != nullptr && changes->rows.size() == 0) changes = nullptr;
  part_ = part;
  run_size_ = run.size();
  strip_starts_ = run.Find(Recipe::Of(Kind::STRIPS));
  const KeyRange whole = run.rows();
  const bool wants_keys = recipes_.Add(Recipe::Keys()) < wanted_;
  keys_ = wants_keys || changes != nullptr || part != whole ? run.Find(Recipe::Keys()) : nullptr;
  cuts_first_ = part.start != whole.start;
  cuts_last_ = part.stop != whole.stop;

  patches_ = {};
  windowed_ = window_ != nullptr && !window_->Holds(run.head());
  if (changes != nullptr) {
    changed_keys_ = changes->rows.Find(Recipe::Keys());
    const Bounds good_enough =
        window_ != nullptr ? Bounds{window_->firsts().greatest, window_->last_ms()} : Bounds();
    patches_ = Settle(snapshot_, run, *changes, recipes_, good_enough);
    windowed_ |= window_ != nullptr && !window_->Holds(changes->rows.head()) &&
                 run.Lacking(recipes_.Times()).empty();
  }

  active_.clear();
  has_spread_ = windowed_ && (counts_cells_ || window_->last_ms() != kEndOfTime) &&
                run.Find(recipes_[spread_]) != nullptr;
  for (size_t i = 0; i < recipes_.size(); ++i) {
    const Kind::Kind kind = recipes_[i].kind();
    const bool for_window = kind == Kind::SPREAD ? has_spread_ : windowed_ && kind != Kind::VALUE;
    if (!recipes_[i].is_per_row() || (i >= wanted_ && !for_window)) continue;
    strands_[i].unpacker.Open(*run.Find(recipes_[i]),
                              changes != nullptr ? changes->rows.Find(recipes_[i]) : nullptr);
    active_.push_back(&strands_[i]);
  }

  const size_t later = std::min<size_t>(1, strip_starts_->size());
  strip_ = strip_starts_->LowerBound(Successor(part.start), later, strip_starts_->size()) - later;
  end_patch_ = 0;
  done_ = false;
  position_ = part_.start;
  EnterStrip();
}

// Only keys can tell which rows of a strip are in the part, unless all are.
void Weaver::EnterStrip() {
  row_ = strip_ * kStripRows;
  end_row_ = std::min(run_size_, row_ + kStripRows);
  const bool is_last = strip_ + 1 >= strip_starts_->size();
  const bool starts_late =
      std::exchange(cuts_first_, false) && run_size_ > 0 && position_ > strip_starts_->Text(strip_);
  const bool ends_early =
      cuts_last_ && run_size_ > 0 && (is_last || part_.stop < strip_starts_->Text(strip_ + 1));
  undecided_ = (starts_late || ends_early) && keys_ == nullptr;
  if (starts_late && !undecided_) row_ = keys_->LowerBound(position_, row_, end_row_);
  if (ends_early && !undecided_) end_row_ = keys_->LowerBound(part_.stop, row_, end_row_);
  const std::vector<Patch>& patches = patches_.rows;
  for (patch_ = end_patch_; end_patch_ < patches.size() && patches[end_patch_].strip == strip_;) {
    undecided_ |= patches[end_patch_++].effect == Patch::Effect::kUndecided;
  }
}

void Weaver::SkipStrip() {
  done_ = ++strip_ >= strip_starts_->size() || !part_.EndsAfter(strip_starts_->Text(strip_));
  position_ = done_ ? std::string_view(part_.stop) : strip_starts_->Text(strip_);
  if (!done_) EnterStrip();
}

// Lays out the next batch, and returns its size. A row that is replaced or removed keeps its place.
size_t Weaver::Arrange(size_t max_rows) {
  stretches_.clear();
  placed_.clear();
  const std::vector<Patch>& patches = patches_.rows;
  const auto inserts = [&] { return patches[patch_].effect == Patch::Effect::kInsert; };
  for (size_t size = 0;; placed_.push_back({patch_++, size++})) {
    size_t stop = std::min(end_row_, row_ + max_rows - size);
    for (; patch_ < end_patch_ && patches[patch_].row < stop; ++patch_) {
      if (inserts()) {
        stop = patches[patch_].row;
        break;
      }
      placed_.push_back({patch_, size + patches[patch_].row - row_});
    }
    if (stop > row_) stretches_.push_back({row_, stop - row_, size});
    size += stop - std::exchange(row_, stop);
    if (size == max_rows || patch_ == end_patch_) return size;
  }
}

// The run's rows are then one stretch.
void Weaver::MoveInsertsToEnd() {
  const size_t from = stretches_.front().from;
  const size_t count = stretches_.back().from + stretches_.back().count - from;
  stretches_.assign(1, {from, count, 0});
  size_t end = count;
  for (Placed& placed : placed_) {
    const Patch& patch = patches_.rows[placed.patch];
    placed.at = patch.effect == Patch::Effect::kInsert ? end++ : patch.row - from;
  }
}

// From that one on, how many are new rows that follow each other in the changes and in the batch.
size_t Weaver::CountInsertsInRow(size_t first) const {
  const size_t change = patches_.rows[placed_[first].patch].change;
  size_t count = 0;
  for (const Placed& placed : std::span(placed_).subspan(first)) {
    const Patch& patch = patches_.rows[placed.patch];
    if (patch.effect != Patch::Effect::kInsert || patch.change != change + count ||
        placed.at != placed_[first].at + count) {
      break;
    }
    ++count;
  }
  return count;
}

void Weaver::ApplyPatch(Strand& strand, const Placed& placed) {
  const Patch& patch = patches_.rows[placed.patch];
  Unpacker& out = strand.unpacker;
  if (strand.kind == Kind::NEWEST) return out.SetInteger(placed.at, patch.newest_ms);
  if (patch.effect == Patch::Effect::kRemove) return;
  if (strand.kind == Kind::SPREAD) {
    return out.SetInteger(placed.at, std::max<int64_t>(patch.newest_ms - patch.oldest_ms, 0));
  }
  Winner winner{0, patch.effect == Patch::Effect::kInsert};
  if (strand.column) winner = patches_.winners[placed.patch * ages_.size() + *strand.column];
  if (winner.time_ms < 0) return out.SetAbsent(placed.at);
  if (strand.kind == Kind::AGES) return out.SetInteger(placed.at, patch.newest_ms - winner.time_ms);
  if (winner.changed) out.Copy(Unpacker::kChanges, patch.change, 1, placed.at);
}

void Weaver::Fill(Strand& strand, size_t size) {
  strand.unpacker.Begin();
  for (const Stretch& it : stretches_) {
    strand.unpacker.Copy(Unpacker::kRun, it.from, it.count, it.to);
  }
  for (size_t i = 0; i < placed_.size();) {
    const Placed& placed = placed_[i];
    const size_t inserts = strand.kind == Kind::VALUE ? CountInsertsInRow(i) : 0;
    if (inserts == 0) {
      ApplyPatch(strand, placed);
    } else {
      strand.unpacker.Copy(Unpacker::kChanges, patches_.rows[placed.patch].change, inserts,
                           placed.at);
    }
    i += std::max<size_t>(inserts, 1);
  }
  strand.unpacker.End(size);
}

std::optional<Rows> Weaver::Next(size_t max_rows) {
  if (undecided_) {
    SkipStrip();
    return {};
  }
  const size_t size = Arrange(max_rows);
  if (any_order_ && stretches_.size() > 1) MoveInsertsToEnd();
  for (Strand* strand : active_) Fill(*strand, size);
  const std::optional<Rows> rows = windowed_ ? ApplyWindow(size) : Survivors(size);
  for (Clock& clock : clocks_) TellTimes(clock, size);
  if (patch_ < end_patch_ && patches_.rows[patch_].row == row_) {
    position_ = changed_keys_->Text(patches_.rows[patch_].change);
  } else if (row_ < end_row_) {
    position_ = keys_->Text(row_);
  } else {
    SkipStrip();
  }
  return rows;
}

void Weaver::OpenForPicks(Run& run, Run* settled) {
  for (size_t i = 0; i < wanted_; ++i) {
    strands_[i].unpacker.Open(*run.Find(recipes_[i]),
                              settled != nullptr ? settled->Find(recipes_[i]) : nullptr);
  }
}

Rows Weaver::Gather(std::span<const Pick> picks) {
  for (size_t i = 0; i < wanted_; ++i) {
    Unpacker& out = strands_[i].unpacker;
    out.Begin();
    for (size_t at = 0, count = 0; at < picks.size(); at += count) {
      const auto [side, row] = picks[at];
      const auto follows = [&](const Pick& it) {
        return it.side == picks[at].side && it.row == picks[at].row + count;
      };
      for (count = 1; at + count < picks.size() && follows(picks[at + count]);) ++count;
      out.Copy(side, row, count, at);
    }
    out.End(picks.size());
  }
  for (Clock& clock : clocks_) TellTimes(clock, picks.size());
  return FirstRows(picks.size());
}

Rows Weaver::Survivors(size_t size) {
  bool any_removed = false;
  for (const Placed& placed : placed_) {
    if (patches_.rows[placed.patch].effect != Patch::Effect::kRemove) continue;
    if (!std::exchange(any_removed, true)) seen_.fill(true);
    seen_[placed.at] = false;
  }
  if (!any_removed) return FirstRows(size);
  return Rows(rows_).first(simd::Chosen().select(seen_.data(), seen_.data(), size, rows_.data()));
}

const Narrow& Weaver::NumbersOf(size_t strand) const {
  const Narrow* numbers = strands_[strand].unpacker.column().values->narrow();
  if (numbers == nullptr) Fail(Code::kCorrupt, "a segment's times are damaged");
  return *numbers;
}

// A removed row's time is -1, which no window holds.
std::optional<Rows> Weaver::ApplyWindow(size_t size) {
  const Narrow& newest = NumbersOf(newest_);
  const int64_t* spread = has_spread_ ? NumbersOf(spread_).units : nullptr;
  const Bounds firsts = window_->firsts();
  const int64_t last_ms = window_->last_ms();
  const simd::Kernels& simd = simd::Chosen();
  simd.between(newest.units, firsts.least, last_ms, size, seen_.data());
  const Rows rows = Rows(rows_).first(simd.select(seen_.data(), seen_.data(), size, rows_.data()));

  const auto oldest = [&](size_t row) {
    return spread != nullptr ? newest.units[row] - spread[row] : 0;
  };
  for (size_t row = 0; newest.bounds.greatest > last_ms && row < size; ++row) {
    if (newest.units[row] > last_ms && oldest(row) <= last_ms) return {};
  }
  if (counts_cells_ &&
      std::ranges::any_of(rows, [&](size_t row) { return oldest(row) < firsts.greatest; })) {
    return {};
  }
  HideOldCells(rows);
  // Where families differ in their TTL, a row's newest cell may have expired while another has not.
  for (const uint16_t row : firsts.least < firsts.greatest ? rows : Rows()) {
    const auto has = [&](size_t ages) {
      return strands_[ages].unpacker.outcomes()[row] == Outcome::kValue;
    };
    if (newest.units[row] < firsts.greatest && std::ranges::none_of(ages_, has)) return {};
  }
  return rows;
}

void Weaver::HideOldCells(Rows rows) {
  const int64_t* newest = NumbersOf(newest_).units;
  for (Strand* strand : active_) {
    if (!strand->column) continue;
    const Narrow& ages = NumbersOf(ages_[*strand->column]);
    if (ages.bounds.greatest == 0 && strand->first_ms == window_->firsts().least) continue;
    for (const uint16_t row : rows) {
      if (newest[row] - ages.units[row] < strand->first_ms) strand->unpacker.SetAbsent(row);
    }
  }
}

void Weaver::TellTimes(Clock& clock, size_t size) {
  const Slots<int64_t> times = clock.times.WriteNarrow();
  simd::Chosen().subtract(NumbersOf(newest_).units, NumbersOf(clock.ages).units, size,
                          times.values);
  std::copy_n(strands_[clock.ages].unpacker.column().values->valid(), size, times.valid);
  clock.times.SetScale(0, {0, std::max<int64_t>(NumbersOf(newest_).bounds.greatest, 0)});
}

}  // namespace harrow::cache
