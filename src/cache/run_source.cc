#include "cache/run_source.h"

#include "cache/fold.h"
#include "cache/run_writer.h"

namespace harrow::cache {
namespace {

// Smaller runs cost more to find than they save. One is kept only if it closes a gap.
constexpr size_t kLargeRunRows = 8 * kStripRows;
constexpr size_t kLargeRunBytes = 512 << 10;

// A file that the snapshot sees whole. Runs are made only of those.
bool IsSettled(const Stream& stream, const Snapshot& snapshot) {
  return !stream.identity.empty() && stream.greatest_sequence <= snapshot.read_point;
}

void StopBy(const std::string& stop, KeyRange& range) {
  if (!stop.empty() && range.EndsAfter(stop)) range.stop = stop;
}

}  // namespace

RunSource::RunSource(Region& region, SegmentStore& store, const Weaver& weaver,
                     const TimeWindow& window, const FillPolicy& policy, Deadline end)
    : region_(region),
      snapshot_(region.snapshot()),
      store_(store),
      weaver_(weaver),
      window_(window),
      policy_(policy),
      end_(end),
      wanted_(weaver.NeededOf({})) {
  Recipes in_use = wanted_;
  const bool changing = snapshot_.streams.size() > 1 || !window.IsAllTime();
  if (changing) in_use.Add(weaver.needed_of_changes());
  for (const Recipe& recipe : in_use) names_in_use_.push_back(recipe.name());
}

// The streams that may have such rows, but for the files of the run `beyond`.
Streams RunSource::StreamsIn(const KeyRange& rows, const pb::RunHead& beyond,
                             bool only_settled) const {
  Streams streams;
  for (size_t i = 0; i < snapshot_.streams.size(); ++i) {
    const Stream& stream = snapshot_.streams[i];
    if (stream.rows.Overlaps(rows) && (!only_settled || IsSettled(stream, snapshot_)) &&
        std::ranges::count(beyond.files(), stream.identity) == 0) {
      streams.push_back(i);
    }
  }
  return streams;
}

RunSource::Fitness RunSource::Judge(const pb::RunHead& head) const {
  auto file = head.files().begin();
  for (const Stream& stream : snapshot_.streams) {
    if (file != head.files().end() && *file == stream.identity && IsSettled(stream, snapshot_)) {
      ++file;
    }
  }
  if (file != head.files().end()) return Fitness::kOutdated;
  if (snapshot_.now_ms < head.good_from_ms()) return Fitness::kNotNow;
  if (snapshot_.now_ms <= head.good_through_ms()) return Fitness::kGood;
  // Where cells expire all the time, a new run would not outlast its query.
  constexpr int64_t kShortLifeMs = 10'000;
  constexpr int64_t kPauseMs = 60'000;
  const bool restless = head.good_through_ms() - head.good_from_ms() < kShortLifeMs &&
                        snapshot_.now_ms - head.good_through_ms() < kPauseMs;
  return restless ? Fitness::kNotNow : Fitness::kOutdated;
}

bool RunSource::MayFill(const KeyRange& rows, Part& part) {
  part.lacked_room = policy_.when == FillPolicy::When::kNever || !store_.Admits(rows);
  return !part.lacked_room;
}

// Gives the part the run in which it starts, from the store or else new, and cuts it to fit.
void RunSource::Locate(Part& part) {
  std::string gap_end = snapshot_.rows.stop;
  for (KeyRange search = part.rows; auto kept = store_.Find(search, names_in_use_);) {
    const KeyRange rows = FromWire(kept->head().rows());
    const Fitness fitness = Judge(kept->head());
    if (fitness != Fitness::kOutdated && rows.start <= part.rows.start) {
      StopBy(rows.stop, part.rows);
      if (fitness == Fitness::kGood) part.run.emplace(std::move(kept));
      return;
    }
    if (fitness != Fitness::kOutdated) {
      part.rows.stop = gap_end = rows.start;
      break;
    }
    if (rows.stop.empty() || !search.EndsAfter(rows.stop)) break;
    search.start = rows.stop;
  }
  if (StreamsIn(part.rows, {}, true).empty() || !MayFill(part.rows, part)) return;
  const uint64_t bytes_before = read_.bytes;
  Make(part, part.rows.stop, wanted_);
  worth_keeping_ = policy_.when == FillPolicy::When::kAlways || met_large_run_ ||
                   part.rows.stop == gap_end ||
                   part.run->size() >= std::min(kLargeRunRows, policy_.run_rows) ||
                   read_.bytes - bytes_before >= kLargeRunBytes;
}

// To make these and not need them costs less than to read the blocks a second time.
Recipes RunSource::LikelyNeeded(const KeyRange& rows, const pb::RunHead& beyond) const {
  Recipes likely;
  if (!window_.IsAllTime()) {
    likely = wanted_.Times();
    likely.Add(Recipe::Of(Kind::SPREAD));
  }
  if (!StreamsIn(rows, beyond, false).empty()) likely.Add(wanted_.KeysAndTimes());
  return likely;
}

// Reads a new run, which starts with the part and ends by `stop`.
void RunSource::Make(Part& part, const std::string& stop, Recipes recipes) {
  const KeyRange rows{part.rows.start, stop};
  constexpr std::chrono::milliseconds kLeastTime{200};
  const Streams files = StreamsIn(rows, {}, true);
  pb::RunHead of_files;
  for (const size_t file : files) of_files.add_files(snapshot_.streams[file].identity);
  to_keep_ = recipes;
  recipes.Add(LikelyNeeded(rows, of_files));
  const ReadingLimits limits{policy_.run_rows, policy_.run_bytes, end_.AtLeast(kLeastTime)};
  part.run = ReadRun(region_, files, rows, recipes, limits, read_);
  part.from_blocks = true;
  StopBy(part.run->rows().stop, part.rows);
}

// Whether the scan reads enough of a run to pay for work on all of it.
bool RunSource::CoversMuchOf(Run& run, const KeyRange& rows) const {
  constexpr size_t kManyStrips = 16;
  const Segment* starts = run.Find(Recipe::Of(Kind::STRIPS));
  if (policy_.when == FillPolicy::When::kNever) return false;
  if (rows == run.rows() || met_large_run_ || starts == nullptr) return true;
  const size_t first = starts->LowerBound(rows.start, 0, starts->size());
  const size_t end =
      rows.stop.empty() ? starts->size() : starts->LowerBound(rows.stop, first, starts->size());
  return end - first >= std::min(kManyStrips, (run.strips() + 1) / 2);
}

// Beyond this many, to settle the changes would take longer than to merge blocks.
ReadingLimits RunSource::LimitsOfChanges(const Run& run) const {
  return {run.size() / 4 + 2 * kStripRows, policy_.run_bytes,
          end_.AtLeast(std::chrono::seconds(1))};
}

// A few changes in new files are worked in by each query. More are worth a new run.
void RunSource::TakeInNewFiles(Part& part) {
  Run& run = *part.run;
  const KeyRange rows = run.rows();
  const Streams files = StreamsIn(rows, run.head(), true);
  if (files.empty() || !CoversMuchOf(run, part.rows)) return;
  const Recipes foldable = FoldableIn(run);
  const bool folds = run.size() <= policy_.run_rows * 3 / 2 &&
                     std::ranges::all_of(wanted_, [&](const Recipe& recipe) {
                       return std::ranges::count(foldable, recipe) > 0;
                     });
  Changes changes = ReadChanges(region_, files, rows, kEndOfTime, NeededToFold(foldable),
                                LimitsOfChanges(run), read_);
  const bool all = changes.rows.rows() == rows;
  const size_t few = policy_.when == FillPolicy::When::kAlways ? 0 : run.size() / kStripRows;
  if ((all && changes.rows.size() <= few) || !MayFill(rows, part)) return;
  const size_t max_bytes = 2 * policy_.run_bytes;
  if (auto folded =
          all && folds ? Fold(snapshot_, run, changes, foldable, max_bytes) : std::nullopt) {
    part.run = std::move(folded);
    to_keep_ = foldable;
    return;
  }
  // With these, the next flush can be folded in.
  Recipes recipes = run.Held();
  recipes.Add(wanted_);
  recipes.Add(recipes.KeysAndTimes());
  Make(part, rows.stop, std::move(recipes));
}

// Adds those that the run lacks, if that is worth it. Returns false if they are too much for it, as
// large cells or a low cap on reads can make them.
bool RunSource::Complete(Part& part, const Recipes& needed) {
  Run& run = *part.run;
  to_keep_.Add(needed);
  Recipes lacking = run.Lacking(needed);
  if (lacking.empty() || !CoversMuchOf(run, part.rows) || !MayFill(run.rows(), part)) return true;
  for (const Recipe& recipe : lacking) {
    const Segment* stored = recipe.decoders().empty() ? nullptr : run.Find(recipe.Undecoded());
    if (stored != nullptr) run.Add(recipe, Derive(recipe, *stored));
  }
  lacking = run.Lacking(needed);
  if (lacking.empty()) return true;

  lacking.Add(run.Lacking(LikelyNeeded(part.rows, run.head())));
  Streams files = StreamsIn(run.rows(), {}, true);
  std::erase_if(files, [&](size_t file) {
    return std::ranges::count(run.head().files(), snapshot_.streams[file].identity) == 0;
  });
  // Half a segment is of no use, so this does not stop when the page should.
  const ReadingLimits limits{run.size() + 1, 3 * policy_.run_bytes,
                             Deadline(std::chrono::seconds(3))};
  Run more = ReadRun(region_, files, run.rows(), lacking, limits, read_);
  part.from_blocks = true;
  if (more.rows() != run.rows() || more.size() != run.size()) return false;
  run.Add(std::move(more));
  return true;
}

// Gives the part's run what the query needs, reads its changes, and says how to go on.
RunSource::Way RunSource::Prepare(Part& part) {
  // A strip that is read from blocks costs about as much as this many from segments.
  constexpr size_t kCostOfBlocks = 16;
  Run& run = *part.run;
  const Streams changed = ChangesTo(run, part.rows);
  if (window_.Undeletes(run.head())) return Way::kBlocks;
  if (changed.empty() && window_.Misses(run.head())) return Way::kNoRows;
  const Recipes needed = weaver_.NeededOf(run.head());
  if (!Complete(part, needed)) return Replace(part);
  if (!run.Lacking(needed).empty()) return Way::kBlocks;
  if (changed.empty()) return Way::kSegments;

  const int64_t last_ms = window_.last_ms();
  Changes& changes = part.changes.emplace(
      ReadChanges(region_, changed, part.rows, last_ms == kEndOfTime ? last_ms : last_ms + 1,
                  weaver_.needed_of_changes(), LimitsOfChanges(run), read_));
  if (window_.Undeletes(changes.rows.head())) return Way::kBlocks;
  const bool widespread = ChangesMoreStrips(run, changes, run.strips() / kCostOfBlocks);
  if (widespread && !Complete(part, wanted_.KeysAndTimes())) return Replace(part);
  return Way::kSegments;
}

// A new run is as small as it must be, and has all that Prepare() will ask for.
RunSource::Way RunSource::Replace(Part& part) {
  part.changes.reset();
  Make(part, part.run->rows().stop, wanted_);
  return Prepare(part);
}

RunSource::Part RunSource::NextAsKept(const KeyRange& rest) {
  Part part{rest};
  Locate(part);
  return part;
}

RunSource::Part RunSource::Next(const KeyRange& rest) {
  Part part{rest};
  to_keep_.clear();
  worth_keeping_ = true;
  Locate(part);
  if (!part.run) return part;
  if (!part.from_blocks) TakeInNewFiles(part);
  part.way = Prepare(part);
  const SegmentStore::Segments made = part.run->New(to_keep_);
  if (!made.empty() && worth_keeping_ && !store_.Keep(part.run->head(), made)) {
    part.lacked_room = true;
    policy_.when = FillPolicy::When::kNever;
  }
  met_large_run_ |= part.rows == part.run->rows() && part.run->size() >= kLargeRunRows;
  return part;
}

}  // namespace harrow::cache
