// What the engine reads. The worker, the embedded store and a client scan each provide it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cell.h"
#include "base/key_range.h"
#include "harrow.pb.h"

namespace harrow {

// How a block lays out its cells. The numbers are HBase's, but for the last.
enum class Encoding {
  kNone = 0,
  kPrefix = 2,
  kDiff = 3,
  kFastDiff = 4,
  kRowIndex = 7,
  kCellBlock = 100,  // As cells travel in RPC: sized KeyValues of any family.
};

// Sets of the tags that a cell may carry, with a bit for each of HBase's types.
using TagKinds = uint16_t;
inline constexpr TagKinds kGrantTags = 1 << 1;
inline constexpr TagKinds kLabelTags = 1 << 2 | 1 << 4 | 1 << 7;
inline constexpr TagKinds kMobTags = 1 << 5;
inline constexpr TagKinds kTtlTags = 1 << 8;

struct BlockFormat {
  Encoding encoding = Encoding::kNone;
  bool has_tags = false;
  bool has_sequence = false;
  bool compressed_tags = false;  // Only PREFIX, DIFF and FAST_DIFF heed it.
  // A bulk-loaded file gives all its cells this sequence id.
  std::optional<uint64_t> fixed_sequence;
  // Those that the reader could not honour. To meet one is an error.
  TagKinds refused_tags = 0;
};

// The settings that decide which of a family's cells are visible.
struct Family {
  std::string name;
  int versions = 1;
  int min_versions = 0;
  int64_t ttl_ms = kEndOfTime;
  bool keep_deleted = false;
};

// A sorted series of cells: a file, a memstore segment, or the results of a scan.
struct Stream {
  std::string name;  // For messages.
  // A position in Snapshot::families. Absent if the stream mixes families, as kCellBlock does.
  std::optional<size_t> family;
  BlockFormat format;

  // Of a file: no other cells, anywhere or at any time, have the same. Otherwise it is empty.
  std::string identity = {};
  // These two are only bounds.
  KeyRange rows = {};
  uint64_t greatest_sequence = UINT64_MAX;
};

struct Snapshot {
  std::vector<Family> families;      // Sorted by name.
  std::vector<Stream> streams;       // Of two equal cells, the one in the later stream wins.
  uint64_t read_point = UINT64_MAX;  // Cells with a higher sequence id do not exist yet.
  int64_t now_ms = 0;
  KeyRange rows = {};  // The region's.
};

class BlockStream {
 public:
  virtual ~BlockStream() = default;

  // The cells of the next data block, checked and decompressed but still encoded, and valid until
  // the next call. Nothing at the end. Throws kCorrupt or kIo.
  virtual std::optional<std::string_view> Next() = 0;
};

class SegmentStore;

// Rows as they stood at one moment.
class Region {
 public:
  virtual ~Region() = default;

  virtual const Snapshot& snapshot() const = 0;

  // Blocks that hold all the stream's cells in `ranges`, and perhaps others. In order, each once.
  // A stream that is opened again must no longer be read through what it gave before.
  virtual std::unique_ptr<BlockStream> Open(size_t stream, const KeyRanges& ranges) = 0;

  // The same, for a reader that wants only the first block or so. Nothing is fetched ahead.
  virtual std::unique_ptr<BlockStream> OpenBriefly(size_t stream, const KeyRanges& ranges) {
    return Open(stream, ranges);
  }

  // Null if the region has no column cache.
  virtual SegmentStore* cache() { return nullptr; }
};

class Peers;

// What a plugin's method may read.
class RegionSource {
 public:
  virtual ~RegionSource() = default;

  virtual const std::string& table() const = 0;

  // A snapshot for one scan. One may be taken while another is in use, and is destroyed first.
  virtual std::unique_ptr<Region> Read(const pb::Request& request) = 0;

  // For one walk.
  virtual std::unique_ptr<Peers> MakePeers() = 0;
};

}  // namespace harrow
