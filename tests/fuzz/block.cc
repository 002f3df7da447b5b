// The input is a byte each for encoding, flags and codec, then a block. Codec 0 stands for a block
// that is already unpacked. The flags are 1 tags, 2 sequence ids, 4 compressed tags, 8 to read it
// as rows rather than cells, and 16 to read those from two streams.
#include "hfile/block.h"

#include "fuzz/target.h"
#include "hfile/cell_decoder.h"
#include "scan/held_block.h"
#include "support/cells.h"
#include "support/rows.h"

namespace harrow::test {
namespace {

struct BlockRegion : Region {
  Snapshot held{.families = {{.name = "d"}}};
  std::string_view block;

  const Snapshot& snapshot() const override { return held; }
  std::unique_ptr<BlockStream> Open(size_t, const KeyRanges&) override {
    return std::make_unique<scan::HeldBlock>(block);
  }
};

void ReadRows(std::string_view block, const BlockFormat& format, size_t streams) {
  BlockRegion region;
  region.block = block;
  region.held.streams.assign(streams, {"block", 0, format});
  pb::Query query;
  for (const char* name : {"d:g", "d:v", "d:with a long name, and longer than that"}) {
    expr::InputOf(expr::ParseColumn(name), query);
  }
  RowCollector rows(region.held, query);
  if (!scan::RowScanner::Reads(region.held, rows.batch())) return;
  scan::RowScanner(region, {}, rows).Scan({{"", "1000001"}, {"1000002", ""}});
  rows.Finish();
}

}  // namespace
}  // namespace harrow::test

void harrow::test::Fuzz(std::string_view input) {
  ByteReader in(input);
  const auto encoding = static_cast<Encoding>(in.Byte());
  const uint8_t flags = in.Byte();
  const uint8_t codec = in.Byte();
  std::string scratch;
  const std::optional<std::string_view> cells =
      codec == 0 ? in.rest()
                 : hfile::UnpackCells(in.rest(), hfile::CodecFromNumber(codec), scratch);
  if (!cells) return;
  const BlockFormat format{encoding, (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0};
  if (flags & 8) return ReadRows(*cells, format, flags & 16 ? 2 : 1);
  hfile::CellDecoder(format).ForEach(*cells, OwnedCell::Of);
}
