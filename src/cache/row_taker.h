#pragma once

#include <optional>
#include <string>

#include "base/key_range.h"
#include "column/vector.h"

namespace harrow::cache {

// It is given each row once, in order, by one of its first two methods.
class RowTaker {
 public:
  virtual ~RowTaker() = default;

  // The weaver holds a batch. Returns false, having taken none, to be given them from blocks.
  virtual bool Take(Rows rows, bool was_cached) = 0;

  // Returns the row at which to go on, if it stopped early.
  virtual std::optional<std::string> ReadBlocks(const KeyRanges& ranges) = 0;

  // Take() has failed on these rows. Reads them all from blocks, for an error that names the cell.
  virtual void Replay(const KeyRange& rows) = 0;

  // How many rows the next batch may have. 0 ends the scan.
  virtual size_t room() const = 0;
};

}  // namespace harrow::cache
