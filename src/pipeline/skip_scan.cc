#include "pipeline/skip_scan.h"

#include "functions/key_layout.h"
#include "protocol/wire.h"
#include "scan/merger.h"

namespace harrow::pipeline {
namespace {

// Finds the first key of some ranges. A deleted row counts too, which costs only time.
class KeyFinder : public Region {
 public:
  explicit KeyFinder(Region& region) : region_(region) {}

  const Snapshot& snapshot() const override { return region_.snapshot(); }

  std::unique_ptr<BlockStream> Open(size_t stream, const KeyRanges& ranges) override {
    return std::make_unique<Watched>(region_.OpenBriefly(stream, ranges), blocks_);
  }

  std::optional<std::string> FirstKey(const KeyRanges& ranges) {
    const std::string before = std::exchange(blocks_, {});
    scan::Merger cells(*this, ranges);
    const scan::Run run = cells.Next();
    blocks_read += cells.blocks_read();
    in_same_blocks += blocks_ == before ? 1 : 0;
    return run.cells.empty() ? std::nullopt : std::optional<std::string>(run.cells[0].row);
  }

  uint64_t blocks_read = 0;
  size_t in_same_blocks = 0;  // How many searches have read just what the one before them did.

 private:
  // Notes how each block begins, which tells it from others.
  class Watched : public BlockStream {
   public:
    Watched(std::unique_ptr<BlockStream> blocks, std::string& notes)
        : blocks_(std::move(blocks)), notes_(notes) {}

    std::optional<std::string_view> Next() override {
      constexpr size_t kTellingBytes = 256;
      const std::optional<std::string_view> block = blocks_->Next();
      notes_ += block.value_or("").substr(0, kTellingBytes);
      return block;
    }

   private:
    std::unique_ptr<BlockStream> blocks_;
    std::string& notes_;
  };

  Region& region_;
  std::string blocks_;  // Those of the last search.
};

}  // namespace

Skipped SkipThrough(const pb::Query::Skip& skip, const KeyRanges& ranges, Region& region,
                    Deadline end) {
  constexpr size_t kMaxSearches = 200;  // By then a scan of cached columns would have ended.
  constexpr size_t kFreeSearches = 8;
  KeyFinder finder(region);
  std::vector<KeyRange> wanted;
  KeyRanges rest = ranges;
  for (size_t searches = 0; !rest.empty() && searches < kMaxSearches && !end.passed(); ++searches) {
    if (searches >= kFreeSearches && 2 * finder.in_same_blocks > searches) break;
    const std::optional<std::string> key = finder.FirstKey(rest);
    if (!key) {
      rest.clear();
      break;
    }
    // A key that does not fit is read, so that the query can say so.
    KeyRange passed = KeyRange::Row(*key);
    if (const std::optional<size_t> size = functions::PrefixSize(*key, skip.layout())) {
      const std::string prefix = key->substr(0, *size);
      passed = KeyRange::Prefix(prefix);
      for (const pb::Range& it : skip.rests()) {
        wanted.push_back(
            {prefix + it.start(), it.stop().empty() ? passed.stop : prefix + it.stop()});
      }
    } else {
      wanted.push_back(passed);
    }
    rest = passed.stop.empty() ? KeyRanges() : Intersect(rest, {{passed.stop, ""}});
  }
  wanted.insert(wanted.end(), rest.begin(), rest.end());
  Skipped skipped{Intersect(ranges, Unite(std::move(wanted))), finder.blocks_read};
  if (skipped.ranges.empty()) skipped.ranges = {KeyRange::Row(ranges.front().start)};
  return skipped;
}

}  // namespace harrow::pipeline
