#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "hfile/codec.h"
#include "hfile/index.h"
#include "host/region.h"

namespace harrow::hfile {

// An open HFile of version 3. Safe from several threads. Its errors name the file.
class Reader {
 public:
  // Throws kCorrupt, kUnsupported or kIo.
  explicit Reader(File file);

  const std::string& name() const { return file_.name(); }
  int descriptor() const { return file_.descriptor(); }
  uint64_t size() const { return size_; }
  uint64_t cells() const { return cells_; }
  const BlockFormat& format() const { return format_; }

  // The entries of the file info block.
  const std::map<std::string, std::string>& info() const { return info_; }

  // Bounds on its rows, and on its cells' sequence ids.
  KeyRange rows() const;
  uint64_t greatest_sequence() const;

  // For a file that was bulk loaded.
  void FixSequence(uint64_t sequence) { format_.fixed_sequence = sequence; }

  void RefuseTags(TagKinds kinds) { format_.refused_tags = kinds; }

  // The data blocks that may hold rows of `ranges`. The reader must outlive the stream.
  std::unique_ptr<BlockStream> Open(const KeyRanges& ranges) const;

  // Up to `parts - 1` rows, in order, that cut the file into pieces of about one size.
  std::vector<std::string> CutPoints(size_t parts) const;

 private:
  class Blocks;
  class Finder;

  void ReadMetadata();
  void ReadInfo(uint64_t offset);
  std::string ReadPayload(uint64_t offset, std::string_view magic) const;
  Index ReadChildren(const IndexEntry& entry, size_t level, size_t stride = 1) const;

  File file_;
  uint64_t size_;
  uint64_t cells_ = 0;
  Codec codec_ = Codec::kNone;
  BlockFormat format_;
  std::map<std::string, std::string> info_;
  size_t levels_ = 1;
  Index root_;
};

}  // namespace harrow::hfile
