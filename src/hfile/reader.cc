#include "hfile/reader.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/byte_reader.h"
#include "base/escape.h"
#include "hfile.pb.h"
#include "hfile/block.h"

namespace harrow::hfile {
namespace {

constexpr size_t kReadAheadBytes = 256 << 10;
constexpr size_t kMaxIndexLevels = 32;

Encoding EncodingNamed(std::string_view name) {
  if (name.empty() || name == "NONE") return Encoding::kNone;
  if (name == "PREFIX") return Encoding::kPrefix;
  if (name == "DIFF") return Encoding::kDiff;
  if (name == "FAST_DIFF") return Encoding::kFastDiff;
  if (name == "ROW_INDEX_V1") return Encoding::kRowIndex;
  Fail(Code::kUnsupported, "block encoding {} is not supported", Quote(name));
}

// Adds the name of the file to what `work` throws. kIo has it already.
template <class Work>
auto InFile(const File& file, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() == Code::kIo) throw;
    Fail(error.code(), "{}: {}", Escape(file.name()), error.what());
  }
}

template <class Work>
auto InBlock(uint64_t offset, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != Code::kCorrupt) throw;
    Fail(Code::kCorrupt, "the block at offset {} is damaged: {}", offset, error.what());
  }
}

}  // namespace

// Walks the file from one offset to another, in large reads, passing over other kinds of block.
class Reader::Blocks : public BlockStream {
 public:
  explicit Blocks(const Reader& reader) : reader_(reader) {}

  // Each stretch must start and end no earlier than the one before.
  void Add(uint64_t from, uint64_t to) {
    if (stretches_.empty() || stretches_.back().second < from) stretches_.emplace_back(from, to);
    stretches_.back().second = to;
  }

  std::optional<std::string_view> Next() override {
    std::optional<std::string_view> cells;
    while (!cells && (offset_ < end_ || NextStretch())) {
      if (offset_ >= end_) continue;
      InFile(reader_.file_, [&] { InBlock(offset_, [&] { cells = ReadBlock(); }); });
    }
    return cells;
  }

 private:
  bool NextStretch() {
    if (stretches_.empty()) return false;
    std::tie(offset_, end_) = stretches_.front();
    stretches_.pop_front();
    return true;
  }

  std::optional<std::string_view> ReadBlock() {
    const std::string_view block = Peek(StoredSize(Peek(kHeaderBytes)));
    const auto cells = UnpackCells(block, reader_.codec_, plain_);
    offset_ += block.size();
    unread_.remove_prefix(block.size());
    return cells;
  }

  std::string_view Peek(size_t size) {
    if (size > end_ - offset_) Fail(Code::kCorrupt, "it runs past the end of the data");
    if (unread_.size() < size) {
      reader_.file_.ReadAt(offset_, std::min(size + kReadAheadBytes, end_ - offset_), buffer_);
      unread_ = buffer_;
    }
    return unread_.substr(0, size);
  }

  const Reader& reader_;
  std::deque<std::pair<uint64_t, uint64_t>> stretches_;
  uint64_t offset_ = 0;
  uint64_t end_ = 0;
  std::string buffer_;
  std::string_view unread_;
  std::string plain_;
};

Reader::Reader(File file) : file_(std::move(file)), size_(file_.Size()) {
  InFile(file_, [&] { ReadMetadata(); });
}

void Reader::ReadMetadata() {
  std::string end;
  const size_t end_size = std::min(size_, kTrailerBytes);
  file_.ReadAt(size_ - end_size, end_size, end);
  const uint32_t major = end_size < 4 ? 0 : LoadBig<uint32_t>(&end[end_size - 4]) & 0xFFFFFF;
  if (major != 0 && major != (kVersion & 0xFFFFFF) &&
      end.find(kTrailerMagic) != std::string::npos) {
    Fail(Code::kUnsupported, "its trailer says HFile version {}, and only 3 is supported", major);
  }
  if (major == 0 || end_size < kTrailerBytes || !end.starts_with(kTrailerMagic)) {
    Fail(Code::kCorrupt, "it has no trailer, so it is cut short, damaged or not an HFile");
  }
  ByteReader in(std::string_view(end).substr(kTrailerMagic.size()));
  const auto trailer = ParseMessage<pb::Trailer>(in.Delimited(), "the trailer");
  if (trailer.has_encryption_key()) Fail(Code::kUnsupported, "encrypted files are not supported");
  codec_ = CodecFromNumber(trailer.codec());
  levels_ = trailer.index_levels();
  if (levels_ > kMaxIndexLevels) Fail(Code::kCorrupt, "the trailer is damaged");
  root_ = ParseRootIndex(ReadPayload(trailer.root_offset(), kRootMagic), trailer.root_entries(),
                         levels_);
  cells_ = trailer.cells();
  if (root_.empty() != (cells_ == 0)) Fail(Code::kCorrupt, "the trailer is damaged");
  ReadInfo(trailer.info_offset());
}

void Reader::ReadInfo(uint64_t offset) {
  const std::string payload = ReadPayload(offset, kInfoMagic);
  ByteReader in(AfterPbufMark(payload, "the file info"));
  const auto message = ParseMessage<pb::Info>(in.Delimited(), "the file info");
  for (const auto& entry : message.entries()) info_[entry.name()] = entry.value();
  const auto info = [&](const char* name) { return info_.contains(name) ? info_.at(name) : ""; };

  format_.encoding = EncodingNamed(info("DATA_BLOCK_ENCODING"));
  format_.has_tags = info_.contains("hfile.MAX_TAGS_LEN");
  format_.has_sequence = info("KEY_VALUE_VERSION") == std::string_view("\0\0\0\1", 4);
  format_.compressed_tags = info("hfile.TAGS_COMPRESSED") == "\xFF";
}

KeyRange Reader::rows() const {
  const auto last = info_.find("hfile.LASTKEY");
  if (root_.empty() || last == info_.end()) return {};
  return {std::string(root_[0].row()), Successor(IndexEntry{.key = last->second}.row())};
}

uint64_t Reader::greatest_sequence() const {
  if (format_.fixed_sequence || !format_.has_sequence) return format_.fixed_sequence.value_or(0);
  const auto found = info_.find("MAX_MEMSTORE_TS_KEY");
  return found == info_.end() ? UINT64_MAX : ByteReader(found->second).Big<uint64_t>();
}

std::string Reader::ReadPayload(uint64_t offset, std::string_view magic) const {
  return InBlock(offset, [&] {
    std::string block;
    const auto read = [&](size_t size) {
      if (offset > size_ || size > size_ - offset) Fail(Code::kCorrupt, "it lies outside the file");
      file_.ReadAt(offset, size, block);
    };
    read(kHeaderBytes);
    if (!block.starts_with(magic)) Fail(Code::kCorrupt, "it is not of type {}", magic);
    read(StoredSize(block));
    std::string scratch;
    return std::string(Unpack(block, codec_, scratch));
  });
}

// `level` is that of the entry: 1 points at a data block.
Index Reader::ReadChildren(const IndexEntry& entry, size_t level, size_t stride) const {
  return ParseInnerIndex(ReadPayload(entry.offset, level == 2 ? kLeafMagic : kBranchMagic), stride);
}

// Searches the index, and keeps the blocks on its last way down for the next search.
class Reader::Finder {
 public:
  explicit Finder(const Reader& reader) : reader_(reader), kept_(reader.levels_ + 1) {}

  // The last data block whose index row satisfies `before`, or else the first.
  const IndexEntry& Find(const auto& before) {
    const auto choose = [&](const Index& index) {
      const auto after = std::ranges::partition_point(index, before, &IndexEntry::row);
      return after == index.begin() ? &*after : &after[-1];
    };
    const IndexEntry* entry = choose(reader_.root_);
    for (size_t level = reader_.levels_; level > 1; --level) {
      auto& [offset, index] = kept_[level];
      if (offset != entry->offset) index = reader_.ReadChildren(*entry, level);
      offset = entry->offset;
      entry = choose(index);
    }
    return *entry;
  }

 private:
  const Reader& reader_;
  std::vector<std::pair<std::optional<uint64_t>, Index>> kept_;  // By level.
};

std::unique_ptr<BlockStream> Reader::Open(const KeyRanges& ranges) const {
  auto blocks = std::make_unique<Blocks>(*this);
  if (root_.empty()) return blocks;
  InFile(file_, [&] {
    Finder finder(*this);
    for (const KeyRange& range : ranges) {
      const uint64_t from = finder.Find([&](auto row) { return row < range.start; }).offset;
      const IndexEntry& last = finder.Find([&](auto row) { return range.EndsAfter(row); });
      blocks->Add(from, last.offset + last.size);
    }
  });
  return blocks;
}

std::vector<std::string> Reader::CutPoints(size_t parts) const {
  return InFile(file_, [&] {
    // Go down the index until there are entries enough to choose evenly among.
    Index entries = root_;
    for (size_t level = levels_; level > 1 && !entries.empty() && entries.size() < 8 * parts;
         --level) {
      constexpr size_t kUsualEntryBytes = 64;
      const size_t stride = 1 + entries[0].size * entries.size() / kUsualEntryBytes / (16 * parts);
      Index below;
      for (const IndexEntry& entry : entries) {
        std::ranges::move(ReadChildren(entry, level, stride), std::back_inserter(below));
      }
      entries = std::move(below);
    }
    std::vector<std::string> rows;
    parts = std::min(parts, entries.size());
    for (size_t i = 1; i < parts; ++i) rows.emplace_back(entries[i * entries.size() / parts].row());
    return rows;
  });
}

}  // namespace harrow::hfile
