#include "worker/shim_region.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "base/escape.h"
#include "hfile/block.h"
#include "protocol/wire.h"

namespace harrow::worker {
namespace {

// Large enough to make a hand-over cheap, and small enough to stay in the processors' shared cache.
constexpr size_t kWindowBytes = 1 << 20;

// Two commands for each must fit in the pipe, or both sides could wait to write.
constexpr size_t kMaxStreams = 1000;

}  // namespace

class ShimRegion::Blocks : public BlockStream {
 public:
  Blocks(ShimRegion& region, size_t stream, bool brief)
      : link_(region.link_),
        brief_(brief),
        name_(region.snapshot_.streams[stream].name),
        stream_(region.first_stream_ + stream),
        feed_(region.feeds_[stream]) {
    Restart(Command::kSeek, 0);
  }

  std::optional<std::string_view> Next() override {
    for (;;) {
      if (!stored_.empty()) {
        if (const auto cells = TakeStoredBlock()) return cells;
      } else if (!frames_.empty()) {
        const auto offset = frames_.Big<int64_t>();
        const std::string_view bytes = frames_.Bytes(frames_.Big<uint32_t>());
        if (offset < 0) return bytes;
        stored_ = bytes;
        offset_ = static_cast<uint64_t>(offset);
      } else if (!overflow_.empty()) {
        frames_ = ByteReader(std::exchange(overflow_, {}));
      } else if (!NextWindow()) {
        return {};
      }
    }
  }

 private:
  void Restart(Command command, uint64_t argument) {
    for (const Window& window : feed_.windows) link_.Await(window);
    stored_ = overflow_ = {};
    frames_ = {};
    reading_ = nullptr;
    Ask(command, argument, feed_.windows[0]);
  }

  // A block that does not fit its window comes beside it, alone.
  void Ask(Command command, uint64_t argument, Window& window) {
    constexpr size_t kBriefBytes = 4 << 10;
    link_.Ask(command, stream_, argument, window, brief_ ? kBriefBytes : SIZE_MAX);
  }

  bool NextWindow() {
    if (reading_ != nullptr && reading_->last) return false;
    const size_t next = reading_ == feed_.windows.data() ? 1 : 0;
    if (brief_ && reading_ != nullptr) Ask(Command::kMore, 0, feed_.windows[next]);
    reading_ = &feed_.windows[next];
    link_.Await(*reading_);
    if (!brief_ && !reading_->last) Ask(Command::kMore, 0, feed_.windows[1 - next]);
    frames_ = ByteReader(reading_->frames);
    overflow_ = reading_->overflow;
    return true;
  }

  // A block that cannot be verified is fetched again with the file system's own checks, which on
  // HDFS turn to another replica.
  std::optional<std::string_view> TakeStoredBlock() {
    try {
      const std::string_view block = stored_.substr(0, hfile::StoredSize(stored_));
      if (rereading_ || hfile::HasChecksums(block)) {
        const auto cells = hfile::UnpackCells(block, feed_.codec, plain_);
        stored_.remove_prefix(block.size());
        offset_ += block.size();
        return cells;
      }
    } catch (const Error& error) {
      if (rereading_) {
        Fail(Code::kCorrupt, "{}: the block at offset {} is damaged: {}", Escape(name_), offset_,
             error.what());
      }
    }
    rereading_ = true;
    Restart(Command::kReread, offset_);
    return {};
  }

  Link& link_;
  bool brief_;
  const std::string& name_;
  size_t stream_;
  Feed& feed_;

  // What is still unread, from the outside in.
  const Window* reading_ = nullptr;
  std::string_view overflow_;
  ByteReader frames_;
  std::string_view stored_;

  uint64_t offset_ = 0;  // Of stored_, in the file.
  bool rereading_ = false;
  std::string plain_;
};

ShimRegion::ShimRegion(const pb::Call& call, KeyRanges ranges, Link& link, std::string_view memory,
                       size_t first_stream)
    : link_(link), first_stream_(first_stream), aimed_at_(std::move(ranges)) {
  if (call.has_cache()) store_.emplace(link, memory.substr(0, kWindowBytes));
  if (store_ && call.has_found() && !aimed_at_.empty()) {
    store_->Learn({aimed_at_.front().start, aimed_at_.back().stop}, call.found());
  }
  snapshot_.rows = FromWire(call.rows());
  snapshot_.read_point = call.read_point();
  snapshot_.now_ms = call.now_ms();
  for (const pb::Call::Family& family : call.families()) {
    snapshot_.families.push_back({family.name(), family.versions(), family.min_versions(),
                                  family.ttl_ms(), family.keep_deleted()});
  }
  const auto count = static_cast<size_t>(call.streams_size());
  if (count > kMaxStreams) Fail(Code::kNoPath, "a region has more than {} files", kMaxStreams);
  const size_t size = std::min(kWindowBytes, memory.size() / std::max<size_t>(2 * count, 1));
  ByteReader free(memory);
  for (const pb::Call::Stream& given : call.streams()) {
    Stream& stream = snapshot_.streams.emplace_back();
    stream.name = given.name();
    if (given.has_family()) stream.family = given.family();
    if (stream.family >= snapshot_.families.size()) Fail(Code::kInvalid, "a stream has no family");
    stream.format = {static_cast<Encoding>(given.encoding()), given.has_tags(),
                     given.has_sequence(), given.compressed_tags()};
    if (given.has_fixed_sequence()) stream.format.fixed_sequence = given.fixed_sequence();
    stream.identity = given.identity();
    stream.rows = FromWire(given.rows());
    stream.greatest_sequence = given.greatest_sequence();
    feeds_.push_back(
        {hfile::CodecFromNumber(given.codec()), {{{free.Bytes(size)}, {free.Bytes(size)}}}});
  }
}

void ShimRegion::Aim(const KeyRanges& ranges) {
  if (ranges == aimed_at_) return;
  pb::Aim aim;
  for (const KeyRange& range : ranges) ToWire(range, aim.add_ranges());
  link_.Tell(Command::kAim, aim.SerializeAsString());
  aimed_at_ = ranges;
}

std::unique_ptr<BlockStream> ShimRegion::Open(size_t stream, const KeyRanges& ranges) {
  Aim(ranges);
  return std::make_unique<Blocks>(*this, stream, false);
}

std::unique_ptr<BlockStream> ShimRegion::OpenBriefly(size_t stream, const KeyRanges& ranges) {
  Aim(ranges);
  return std::make_unique<Blocks>(*this, stream, true);
}

}  // namespace harrow::worker
