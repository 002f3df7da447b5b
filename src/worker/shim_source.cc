#include "worker/shim_source.h"

#include <unistd.h>

#include "base/byte_reader.h"
#include "protocol/wire.h"
#include "worker/shim_region.h"

namespace harrow::worker {

class ShimSource::Opened : public ShimRegion {
 public:
  Opened(ShimSource& source, const pb::Call& call, KeyRanges ranges)
      : ShimRegion(call, std::move(ranges), source.link_,
                   source.free_.substr(0, source.free_.size() / 2), source.open_streams_),
        source_(source),
        was_free_(source.free_) {
    source_.free_.remove_prefix(was_free_.size() / 2);
    source_.open_streams_ += snapshot().streams.size();
  }

  ~Opened() override {
    source_.free_ = was_free_;
    source_.open_streams_ -= snapshot().streams.size();
    try {
      source_.link_.Exchange(Command::kClose);
    } catch (const std::exception&) {
      _exit(1);  // The link is broken, and still points at this region's windows.
    }
  }

 private:
  ShimSource& source_;
  std::string_view was_free_;
};

std::unique_ptr<Region> ShimSource::Read(const harrow::pb::Request& request) {
  const std::string call = link_.Exchange(Command::kOpen, request.SerializeAsString());
  return std::make_unique<Opened>(*this, ParseMessage<pb::Call>(call, "a scan's snapshot"),
                                  OuterRangesOf(request));
}

}  // namespace harrow::worker
