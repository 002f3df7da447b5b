#pragma once

#include "host/segment_store.h"
#include "worker.pb.h"
#include "worker/link.h"

namespace harrow::worker {

// The column cache that the shim keeps. The worker maps the shim's files if it is let, and
// otherwise has segments copied through `window`, which no stream may be using at the time.
class ShimStore : public SegmentStore {
 public:
  ShimStore(Link& link, std::string_view window) : link_(link), window_(window) {}

  // Takes the answer to a search for those rows.
  void Learn(const KeyRange& rows, pb::Found found);

  std::unique_ptr<KeptRun> Find(const KeyRange& rows, std::span<const std::string> names) override;
  bool Admits(const KeyRange& rows) override;
  bool Keep(const harrow::pb::RunHead& head, const Segments& segments) override;
  bool LoadsInPlace() const override { return !found_.slabs().empty(); }
  void NoteMisses(std::span<const std::string> names, size_t ranges) override;

 private:
  class Listed;

  void Search(const KeyRange& rows, std::span<const std::string> names);
  std::string Copy(size_t place, size_t size);

  Link& link_;
  std::string_view window_;

  // The last answer, and the rows for which it lists every run.
  pb::Found found_;
  std::vector<harrow::pb::RunHead> heads_;
  std::optional<KeyRange> listed_;
};

}  // namespace harrow::worker
