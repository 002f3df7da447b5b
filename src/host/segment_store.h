// Where a host keeps the column cache. It knows runs by their heads and segments by their names,
// and never looks inside a segment. It may lose either at any time.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/allowance.h"
#include "base/key_range.h"
#include "harrow.pb.h"

namespace harrow {

// The most bytes of blocks from which this thread may make one run. With little memory, the program
// and its pages take nearly all.
inline size_t MaxRunBytes() {
  constexpr size_t kSpareBytes = 8 << 20;
  const size_t bytes = std::max(Allowance::thread_bytes(), kSpareBytes) - kSpareBytes;
  return std::clamp<size_t>(bytes / 6, 512 << 10, 48 << 20);
}

class KeptRun {
 public:
  virtual ~KeptRun() = default;

  virtual const pb::RunHead& head() const = 0;
  virtual std::vector<std::string> names() = 0;

  // A segment's bytes, which last as long as this. Nothing if it is not there, or is damaged.
  virtual std::optional<std::string_view> Load(const std::string& name) = 0;
};

// The runs of one table, as it is read through one set of families. They do not overlap.
class SegmentStore {
 public:
  using Segments = std::map<std::string, std::string_view>;  // By name.

  virtual ~SegmentStore() = default;

  // The first run that overlaps the rows, or null. Its segments of those names count as used. Any
  // run that it gave before must have been destroyed.
  virtual std::unique_ptr<KeptRun> Find(const KeyRange& rows,
                                        std::span<const std::string> names) = 0;

  // Whether segments for these rows would find room, and so are worth making.
  virtual bool Admits(const KeyRange& rows) = 0;

  // Adds segments to the run with that head, or else to a new run, which takes the place of those
  // that it overlaps. Returns false if there is no room.
  virtual bool Keep(const pb::RunHead& head, const Segments& segments) = 0;

  // Whether Load() costs nothing. Otherwise it reads all of a segment, for however few rows.
  virtual bool LoadsInPlace() const { return false; }

  // A look-up had to read that many ranges from blocks, for lack of those segments. It makes none
  // itself, since a run costs thousands of times what a row does. A host may, once that would pay.
  virtual void NoteMisses(std::span<const std::string> /*names*/, size_t /*ranges*/) {}
};

}  // namespace harrow
