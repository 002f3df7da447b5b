#pragma once

#include <array>
#include <vector>

#include "hfile/codec.h"
#include "host/region.h"
#include "worker.pb.h"
#include "worker/link.h"
#include "worker/shim_store.h"

namespace harrow::worker {

// A region that the shim has pinned. Each stream has two windows of the shared memory, so the shim
// fills one while the engine reads the other. Await all of the link before destroying this.
class ShimRegion : public Region {
 public:
  // `ranges` are the request's. `memory` is some or all of the link's, and `first_stream` is the
  // shim's number for stream 0.
  ShimRegion(const pb::Call& call, KeyRanges ranges, Link& link, std::string_view memory,
             size_t first_stream = 0);

  const Snapshot& snapshot() const override { return snapshot_; }
  std::unique_ptr<BlockStream> Open(size_t stream, const KeyRanges& ranges) override;
  std::unique_ptr<BlockStream> OpenBriefly(size_t stream, const KeyRanges& ranges) override;
  SegmentStore* cache() override { return store_ ? &*store_ : nullptr; }

 private:
  class Blocks;
  struct Feed {
    hfile::Codec codec;
    std::array<Window, 2> windows;
  };

  Snapshot snapshot_;
  void Aim(const KeyRanges& ranges);

  Link& link_;
  size_t first_stream_;
  std::vector<Feed> feeds_;
  KeyRanges aimed_at_;
  std::optional<ShimStore> store_;
};

}  // namespace harrow::worker
