#include "hfile/writer.h"

#include <algorithm>
#include <numeric>

#include "base/byte_reader.h"
#include "base/retry.h"
#include "hfile.pb.h"
#include "hfile/block.h"

namespace harrow::hfile {
namespace {

size_t EntryBytes(const IndexEntry& entry) { return entry.key.size() + 16; }

}  // namespace

Writer::Writer(File file, std::string family, const WriterOptions& options)
    : file_(std::move(file)), options_(options), block_(std::move(family), options.encoding) {}

void Writer::Add(const Cell& cell) {
  if (block_.plain_size() >= options_.block_bytes) EndDataBlock();
  const bool first = block_.plain_size() == 0;
  block_.Add(cell);
  if (first) first_key_ = block_.last_key();
  ++cells_;
  key_bytes_ += block_.last_key().size();
  value_bytes_ += cell.value.size();
  max_sequence_ = std::max(max_sequence_, cell.sequence);
}

IndexEntry Writer::WriteBlock(std::string_view magic, std::string_view payload, std::string key) {
  int64_t& previous = last_offsets_.try_emplace(magic, -1).first->second;
  const std::string block = Pack(magic, payload, options_.codec, previous);
  file_.Write(block);
  previous = static_cast<int64_t>(offset_);
  plain_bytes_ += kHeaderBytes + payload.size();
  offset_ += block.size();
  return {offset_ - block.size(), static_cast<uint32_t>(block.size()), std::move(key)};
}

void Writer::EndDataBlock() {
  if (leaf_bytes_ >= options_.index_block_bytes) EndLeaf();
  last_data_offset_ = static_cast<int64_t>(offset_);
  const bool encoded = options_.encoding != Encoding::kNone;
  leaf_.push_back(WriteBlock(encoded ? kEncodedMagic : kDataMagic, block_.Finish(), first_key_));
  leaf_bytes_ += EntryBytes(leaf_.back());
}

void Writer::EndLeaf() {
  root_.push_back(WriteBlock(kLeafMagic, EncodeInnerIndex(leaf_), leaf_.front().key));
  blocks_per_leaf_.push_back(leaf_.size());
  leaf_.clear();
  leaf_bytes_ = 0;
}

// The leaf that holds the middle data block, and that block's position in it. HBase splits there.
std::string Writer::MidKey() const {
  size_t position = (std::reduce(blocks_per_leaf_.begin(), blocks_per_leaf_.end()) - 1) / 2;
  size_t leaf = 0;
  while (position >= blocks_per_leaf_[leaf]) position -= blocks_per_leaf_[leaf++];
  return BigBytes<uint64_t>(root_[leaf].offset) + BigBytes<uint32_t>(root_[leaf].size) +
         BigBytes<uint32_t>(position);
}

// Writes the levels below the root, and returns the root's payload.
std::string Writer::FinishIndex(uint32_t& levels) {
  levels = 1;
  if (root_.empty()) {
    root_ = std::move(leaf_);
    return EncodeRootIndex(root_);
  }
  EndLeaf();
  const std::string mid_key = MidKey();
  for (levels = 2; root_.size() > 1 && EncodeRootIndex(root_).size() > options_.index_block_bytes;
       ++levels) {
    Index above;
    for (std::span<const IndexEntry> rest = root_; !rest.empty();) {
      // At least two entries each, so that every level is smaller than the last.
      size_t count = 0;
      for (size_t bytes = 0;
           count < rest.size() && (count < 2 || bytes < options_.index_block_bytes); ++count) {
        bytes += EntryBytes(rest[count]);
      }
      above.push_back(WriteBlock(kBranchMagic, EncodeInnerIndex(rest.first(count)), rest[0].key));
      rest = rest.subspan(count);
    }
    root_ = std::move(above);
  }
  return EncodeRootIndex(root_) + mid_key;
}

std::string Writer::Info() const {
  pb::Info info;
  const auto add = [&](const char* name, const std::string& value) {
    auto* entry = info.add_entries();
    entry->set_name(name);
    entry->set_value(value);
  };
  if (options_.encoding == Encoding::kFastDiff) add("DATA_BLOCK_ENCODING", "FAST_DIFF");
  add("KEY_VALUE_VERSION", BigBytes<uint32_t>(1));
  add("MAX_MEMSTORE_TS_KEY", BigBytes<uint64_t>(max_sequence_));
  add("MAX_SEQ_ID_KEY", BigBytes<uint64_t>(max_sequence_));
  add("hfile.AVG_KEY_LEN", BigBytes<uint32_t>(cells_ == 0 ? 0 : key_bytes_ / cells_));
  add("hfile.AVG_VALUE_LEN", BigBytes<uint32_t>(cells_ == 0 ? 0 : value_bytes_ / cells_));
  add("hfile.CREATE_TIME_TS", BigBytes<int64_t>(NowMs()));
  if (cells_ > 0) add("hfile.LASTKEY", block_.last_key());
  std::string payload = "PBUF";
  AppendDelimited(payload, info.SerializeAsString());
  return payload;
}

void Writer::Finish() {
  if (block_.plain_size() > 0) EndDataBlock();
  uint32_t levels = 0;
  const std::string root = FinishIndex(levels);

  pb::Trailer trailer;
  trailer.set_root_offset(WriteBlock(kRootMagic, root).offset);
  WriteBlock(kRootMagic, "");  // The index of meta blocks, of which there are none.
  trailer.set_info_offset(WriteBlock(kInfoMagic, Info()).offset);
  trailer.set_plain_index_bytes(root.size());
  trailer.set_plain_bytes(plain_bytes_ + kTrailerBytes);
  trailer.set_root_entries(static_cast<uint32_t>(root_.size()));
  trailer.set_meta_entries(0);
  trailer.set_cells(cells_);
  trailer.set_index_levels(levels);
  trailer.set_first_data_offset(cells_ == 0 ? UINT64_MAX : 0);
  trailer.set_last_data_offset(static_cast<uint64_t>(last_data_offset_));
  trailer.set_comparator("org.apache.hadoop.hbase.KeyValue$KVComparator");
  trailer.set_codec(static_cast<uint32_t>(options_.codec));

  std::string end(kTrailerMagic);
  AppendDelimited(end, trailer.SerializeAsString());
  end.resize(kTrailerBytes - 4);
  file_.Write(end + BigBytes<uint32_t>(kVersion));
  file_.Sync();
}

}  // namespace harrow::hfile
