#include "walk/edges.h"

#include "base/byte_reader.h"
#include "pipeline/feeder.h"
#include "protocol/wire.h"
#include "walk/label.h"

namespace harrow::walk {
namespace {

class EdgeWriter {
 public:
  EdgeWriter(std::string& out, uint64_t max_listed) : out_(out), max_listed_(max_listed) {}

  void Write(std::string_view row, std::string_view neighbour) {
    if (!SameBytes(row, row_)) {
      row_ = row;
      listed_ = 0;
    }
    if (listed_ == max_listed_) return;
    AppendDelimited(out_, listed_++ == 0 ? row : "");
    AppendDelimited(out_, neighbour);
  }

  size_t size() const { return out_.size(); }

 private:
  std::string& out_;
  uint64_t max_listed_;
  std::string row_;
  uint64_t listed_ = 0;
};

// Shows each edge to a query as a row of its own.
class EdgeFilter : private pipeline::Operator {
 public:
  EdgeFilter(const pb::Query& query, EdgeWriter& writer)
      : feeder_(query, {.families = {{.name = "edge"}}}, *this, {}), writer_(writer) {
    if (query.outputs_size() != 2) Fail(Code::kInvalid, "the request is malformed");
  }

  void Offer(std::string_view row, std::string_view neighbour, std::string_view value) {
    feeder_.BeginRow(row);
    feeder_.Add(0, {.qualifier = "neighbour", .value = neighbour});
    feeder_.Add(0, {.qualifier = "value", .value = value});
  }

  void Flush() { feeder_.RunBatch(); }

 private:
  size_t Take(const pipeline::Batch& batch) override {
    const std::vector<const Vector*> outputs = batch.Outputs();
    const auto* rows = outputs[0]->values<std::string_view>();
    const auto* neighbours = outputs[1]->values<std::string_view>();
    for (const uint16_t i : batch.rows()) {
      if (outputs[0]->valid()[i] && outputs[1]->valid()[i]) writer_.Write(rows[i], neighbours[i]);
    }
    return batch.rows().size();
  }

  bool Full() const override { return false; }

  pipeline::Feeder feeder_;
  EdgeWriter& writer_;
};

class EdgeSink {
 public:
  EdgeSink(const pb::Request& request, Deadline end, size_t max_bytes, pb::Reply& reply)
      : edges_(request.edges()),
        first_row_(request.ranges(0).start()),
        skipping_(edges_.has_after()),
        end_(end),
        max_bytes_(max_bytes),
        reply_(reply),
        writer_(*reply.mutable_edges()->mutable_pairs(), edges_.max_listed()) {
    if (request.has_query()) filter_.emplace(request.query(), writer_);
  }

  void BeginRow(std::string_view) {}

  void Add(size_t, const Cell& cell) {
    if (last_row_) return;
    if (skipping_) {
      skipping_ = cell.row == first_row_ && cell.qualifier <= edges_.after();
      if (skipping_) return;
    }
    const std::string_view neighbour = NeighbourIn(cell.qualifier, edges_.label(), cell.row);
    if (neighbour.empty()) return;
    filter_ ? filter_->Offer(cell.row, neighbour, cell.value) : writer_.Write(cell.row, neighbour);
    if (writer_.size() < max_bytes_) return;
    last_row_ = cell.row;
    reply_.mutable_edges()->set_last_qualifier(std::string(cell.qualifier));
  }

  void AddRows(size_t family, std::span<const Cell> cells, size_t) {
    scan::AddEach(family, cells, *this);
  }

  bool Full() const { return end_.passed(); }
  bool StopsInRow() const { return last_row_.has_value(); }

  // Returns the row inside which the page has ended, if any.
  std::optional<std::string> Finish() {
    if (filter_) filter_->Flush();
    return last_row_;
  }

 private:
  const pb::Edges& edges_;
  std::string_view first_row_;
  bool skipping_;
  Deadline end_;
  size_t max_bytes_;
  pb::Reply& reply_;
  EdgeWriter writer_;
  std::optional<EdgeFilter> filter_;
  std::optional<std::string> last_row_;
};

}  // namespace

pb::Reply ListEdges(const pb::Request& request, Region& region, Deadline end, size_t max_bytes) {
  if (request.families_size() != 1 || request.versions() != 1) {
    Fail(Code::kInvalid, "the request is malformed");
  }
  pb::Reply reply;
  const KeyRanges ranges = RangesOf(request);
  EdgeSink sink(request, end, max_bytes, reply);
  scan::Scanner scanner(region, request);
  const std::string stop = scanner.Scan(ranges, sink).value_or(ranges.back().stop);
  ToWire({ranges.front().start, sink.Finish().value_or(stop)}, reply.mutable_covered());
  reply.set_rows_read(scanner.rows_read());
  reply.set_blocks_read(scanner.blocks_read());
  return reply;
}

}  // namespace harrow::walk
