#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cache/patches.h"
#include "cache/time_window.h"
#include "cache/unpacker.h"

namespace harrow::cache {

// Gives the rows of a run as a query sees them: in the order of their keys, with the changes worked
// in, and within the query's times.
class Weaver {
 public:
  // With no window, it gives all rows and their true times, as a new run needs them.
  Weaver(const Snapshot& snapshot, const Recipes& wanted, const TimeWindow* window);

  // What the run must have for Open(), and what its changes must.
  Recipes NeededOf(const pb::RunHead& run) const;
  const Recipes& needed_of_changes() const { return recipes_; }

  // Lets the rows of each batch come in any order, which is quicker where many are new.
  void AllowAnyOrder() { any_order_ = true; }

  // Starts on the part of a run. They must all last until the next call.
  void Open(Run& run, Changes* changes, const KeyRange& part);

  bool done() const { return done_; }
  std::string_view position() const { return position_; }  // Once it is done, the part's stop.

  // Moves on by one batch, and gives those of its rows that the query sees. It gives nothing if
  // only blocks can tell. Unless the keys are among the wanted, `max_rows` must be kBatchRows.
  std::optional<Rows> Next(size_t max_rows);
  void SkipStrip();

  // For a look-up, in place of those four. It chooses each batch's rows from a run and from others
  // that it has settled, and has seen to the query's times itself.
  struct Pick {
    Unpacker::Side side;
    uint32_t row;
  };
  void OpenForPicks(Run& run, Run* settled);
  Rows Gather(std::span<const Pick> picks);

  // These hold each batch in turn. `recipe` is a position among the wanted.
  const Unpacker& operator[](size_t recipe) const { return strands_[recipe].unpacker; }
  const DecodedColumn& Timestamps(size_t ages);

 private:
  // One recipe's share of the work.
  struct Strand {
    explicit Strand(const Recipe& recipe) : kind(recipe.kind()), unpacker(recipe.type()) {}

    Kind::Kind kind;
    Unpacker unpacker;
    std::optional<size_t> column = {};  // Among those of the patches.
    int64_t first_ms = 0;               // The window's, for that column.
  };

  struct Stretch {
    size_t from;  // In the run.
    size_t count;
    size_t to;  // In the batch.
  };

  struct Placed {
    size_t patch;
    size_t at;  // In the batch.
  };

  // Makes a column's timestamps.
  struct Clock {
    explicit Clock(size_t of_ages) : ages(of_ages) {}

    size_t ages;
    Vector times{pb::DECIMAL};
    DecodedColumn column{&times};
  };

  void EnterStrip();
  size_t Arrange(size_t max_rows);
  void MoveInsertsToEnd();
  size_t CountInsertsInRow(size_t first) const;
  void Fill(Strand& strand, size_t size);
  void ApplyPatch(Strand& strand, const Placed& placed);
  Rows Survivors(size_t size);
  std::optional<Rows> ApplyWindow(size_t size);
  void HideOldCells(Rows rows);
  void TellTimes(Clock& clock, size_t size);
  const Narrow& NumbersOf(size_t strand) const;

  const Snapshot& snapshot_;
  const TimeWindow* window_;
  Recipes recipes_;  // The wanted, and then the rest of their keys and times.
  size_t wanted_;
  std::deque<Strand> strands_;
  size_t newest_;
  size_t spread_;
  std::vector<size_t> ages_;  // By column.
  bool counts_cells_;
  bool any_order_ = false;
  std::deque<Clock> clocks_;

  // Of the part.
  KeyRange part_;
  bool cuts_first_ = false;  // Whether it starts later than the run, until its first strip.
  bool cuts_last_ = false;
  size_t run_size_ = 0;
  const Segment* strip_starts_ = nullptr;
  const Segment* keys_ = nullptr;
  const Segment* changed_keys_ = nullptr;
  Patches patches_;
  std::vector<Strand*> active_;
  bool windowed_ = false;
  bool has_spread_ = false;
  bool done_ = true;
  std::string_view position_;

  // Of the strip. The rows and the patches are those still to come.
  size_t strip_ = 0;
  bool undecided_ = false;
  size_t row_ = 0;
  size_t end_row_ = 0;
  size_t patch_ = 0;
  size_t end_patch_ = 0;

  // Of the batch.
  std::vector<Stretch> stretches_;
  std::vector<Placed> placed_;
  PerRow<bool> seen_{};
  PerRow<uint16_t> rows_{};
};

}  // namespace harrow::cache
