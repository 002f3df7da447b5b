#pragma once

#include <vector>

#include "host/region.h"

namespace harrow::cache {

using Streams = std::vector<size_t>;  // Positions in a snapshot, rising.

// How much has been read from blocks.
struct BlocksRead {
  uint64_t blocks = 0;
  uint64_t bytes = 0;
};

// Some of a region's streams. It counts what is read of them.
class StreamChoice : public Region {
 public:
  enum class Ttl { kIgnored, kApplied };  // That of each family.

  StreamChoice(Region& whole, const Streams& streams, Ttl ttl, BlocksRead& read)
      : whole_(whole), streams_(streams), read_(read), bytes_before_(read.bytes) {
    const Snapshot& all = whole.snapshot();
    snapshot_ = {.read_point = all.read_point, .now_ms = all.now_ms};
    for (const Family& family : all.families) {
      snapshot_.families.push_back(ttl == Ttl::kApplied ? family : Family{family.name});
    }
    for (const size_t stream : streams) snapshot_.streams.push_back(all.streams[stream]);
  }

  const Snapshot& snapshot() const override { return snapshot_; }

  std::unique_ptr<BlockStream> Open(size_t stream, const KeyRanges& ranges) override {
    return std::make_unique<Counted>(whole_.Open(streams_[stream], ranges), read_);
  }

  uint64_t bytes_read() const { return read_.bytes - bytes_before_; }

 private:
  class Counted : public BlockStream {
   public:
    Counted(std::unique_ptr<BlockStream> blocks, BlocksRead& read)
        : blocks_(std::move(blocks)), read_(read) {}

    std::optional<std::string_view> Next() override {
      const std::optional<std::string_view> block = blocks_->Next();
      read_.blocks += block ? 1 : 0;
      read_.bytes += block ? block->size() : 0;
      return block;
    }

   private:
    std::unique_ptr<BlockStream> blocks_;
    BlocksRead& read_;
  };

  Region& whole_;
  const Streams& streams_;
  BlocksRead& read_;
  uint64_t bytes_before_;
  Snapshot snapshot_;
};

}  // namespace harrow::cache
