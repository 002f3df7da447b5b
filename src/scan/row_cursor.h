#pragma once

#include <memory>
#include <span>

#include "hfile/row_decoder.h"
#include "host/region.h"

namespace harrow::scan {

// One stream's position, among the pieces of rows that it has decoded. The last of them is open:
// its row may go on in the next block.
class RowCursor {
 public:
  // It fills `pieces`, and an equal share of `fields` for each.
  RowCursor(const Stream& stream, std::unique_ptr<BlockStream> blocks, hfile::RowDecoder decoder,
            std::span<hfile::RowPiece> pieces, std::span<hfile::Field> fields);

  size_t family() const { return family_; }
  uint64_t blocks_read() const { return blocks_read_; }

  // Goes to the first row that is not before this one. Returns false at the end of the stream.
  bool SkipTo(std::string_view row);

  // From the current piece to the open one.
  std::span<const hfile::RowPiece> waiting() const { return {at_, end_}; }
  void MoveTo(const hfile::RowPiece* piece) { at_ = piece; }

  // Moves to the next piece, and says whether it is of the same row. Moving past the last piece
  // decodes more of the stream, which invalidates every span from waiting().
  bool NextPiece(std::string_view row);

  // The cells of a row from the current piece on. After a no from NextCell(), the row is left.
  void OpenCells();
  const Cell& cell() const { return cells_.front(); }
  bool NextCell(std::string_view row);

 private:
  void Refill();

  const Stream& stream_;
  size_t family_;
  std::unique_ptr<BlockStream> blocks_;  // Null at the end.
  uint64_t blocks_read_ = 0;
  hfile::RowDecoder decoder_;
  std::span<hfile::RowPiece> pieces_;
  std::span<hfile::Field> fields_;
  const hfile::RowPiece* at_;
  const hfile::RowPiece* end_;
  std::unique_ptr<hfile::CellDecoder> cell_decoder_;  // Large, and seldom needed.
  std::span<const Cell> cells_;
};

}  // namespace harrow::scan
