#include "base/sorter.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace harrow {
namespace {

constexpr size_t kChunkBytes = 32 << 10;  // What a merge holds of each run.
constexpr size_t kSizesBytes = 2 * sizeof(uint32_t);

}  // namespace

Sorter::Record Sorter::Entry::record() const {
  const std::string_view key(bytes + kSizesBytes, LoadNative<uint32_t>(bytes));
  return {key, {key.data() + key.size(), LoadNative<uint32_t>(bytes + sizeof(uint32_t))}};
}

bool Sorter::Entry::operator<(const Entry& other) const {
  if (head != other.head) return head < other.head;
  return tail != other.tail ? tail < other.tail : record().key < other.record().key;
}

// Reads a run, or what is held in memory.
class Sorter::Cursor {
 public:
  Cursor(const File& file, std::span<const Chunk> chunks) : file_(&file), chunks_(chunks) {}
  explicit Cursor(std::span<const Entry> held) : held_(held) {}

  bool Next() {
    constexpr size_t kAhead = 8;
    if (!held_.empty()) {
      if (held_.size() > kAhead) __builtin_prefetch(held_[kAhead].bytes);
      record_ = held_[0].record();
      held_ = held_.subspan(1);
      return true;
    }
    if (in_.empty()) {
      if (chunks_.empty()) return false;
      file_->ReadAt(chunks_[0].offset, chunks_[0].size, buffer_);
      chunks_ = chunks_.subspan(1);
      in_ = ByteReader(buffer_);
    }
    record_ = {in_.Delimited(), in_.Delimited()};
    return true;
  }

  const Record& record() const { return record_; }

  static constexpr auto kLater = [](const auto* a, const auto* b) {
    return a->record().key > b->record().key;
  };

 private:
  std::span<const Entry> held_;
  const File* file_ = nullptr;
  std::span<const Chunk> chunks_;
  std::string buffer_;
  ByteReader in_;
  Record record_;
};

void Sorter::Add(const Record& record) {
  constexpr size_t kSlack = 256;
  if (!Wants(record.key)) return;
  Hold(record);
  if (held_.size() > kSlack && (held_.size() - kSlack) / 2 > wanted_) Trim();
  if (held_bytes() > memory_bytes_) Spill();
}

void Sorter::Hold(const Record& record) {
  char* bytes = bytes_.Allocate(kSizesBytes + record.key.size() + record.data.size());
  char* next = StoreNative(bytes, static_cast<uint32_t>(record.key.size()));
  next = StoreNative(next, static_cast<uint32_t>(record.data.size()));
  CopyBytes(CopyBytes(next, record.key), record.data);
  char start[2 * sizeof(uint64_t)] = {};
  CopyBytes(start, record.key.substr(0, sizeof start));
  held_.push_back({LoadBig<uint64_t>(start), LoadBig<uint64_t>(start + sizeof(uint64_t)), bytes});
}

void Sorter::Trim() {
  const auto first_unwanted = held_.begin() + static_cast<ptrdiff_t>(wanted_);
  std::nth_element(held_.begin(), first_unwanted, held_.end());
  bound_ = first_unwanted->record().key;
  const std::vector<Entry> kept(held_.begin(), first_unwanted);
  const Arena old_bytes = std::exchange(bytes_, {});
  held_.clear();
  for (const Entry& entry : kept) Hold(entry.record());
}

void Sorter::SortHeld() {
  if (!std::is_sorted(held_.begin(), held_.end())) std::sort(held_.begin(), held_.end());
}

// Runs go to the end of one file, until a merge of them would pass the memory. Then all are merged
// into one run of a new file.
void Sorter::Spill() {
  constexpr size_t kFewRuns = 32;
  const bool renew = !spill_ || runs_.size() > std::max(kFewRuns, memory_bytes_ / kChunkBytes);
  File file = renew ? File::Temporary() : std::move(*spill_);
  std::vector<Run> runs;
  if (!renew) runs.swap(runs_);  // Set aside, so that ForEach() visits only what is held.

  uint64_t offset = file.Size();
  Run& run = runs.emplace_back();
  std::string chunk;
  const auto write = [&] {
    file.Write(chunk);
    run.push_back({offset, chunk.size()});
    offset += chunk.size();
    spilled_bytes_ += chunk.size();
    chunk.clear();
  };
  ForEach([&](const Record& record) {
    if (chunk.size() >= kChunkBytes) write();
    AppendDelimited(chunk, record.key);
    AppendDelimited(chunk, record.data);
  });
  if (!chunk.empty()) write();

  spill_.emplace(std::move(file));
  runs_ = std::move(runs);
  held_.clear();
  bytes_.Clear();
}

Sorter::Reader::Reader(std::span<Sorter* const> sorters) {
  for (Sorter* sorter : sorters) {
    sorter->SortHeld();
    cursors_.push_back(std::make_unique<Cursor>(sorter->held_));
    for (const Run& run : sorter->runs_) {
      cursors_.push_back(std::make_unique<Cursor>(sorter->spill_.value(), run));
    }
  }
  for (const auto& cursor : cursors_) {
    if (cursor->Next()) heap_.push_back(cursor.get());
  }
  std::ranges::make_heap(heap_, Cursor::kLater);
}

Sorter::Reader::~Reader() = default;

const Sorter::Record* Sorter::Reader::Next() {
  if (current_ != nullptr && current_->Next()) {
    if (heap_.empty() || !Cursor::kLater(current_, heap_.front())) return &current_->record();
    heap_.push_back(current_);
    std::ranges::push_heap(heap_, Cursor::kLater);
  }
  current_ = nullptr;
  if (heap_.empty()) return nullptr;
  std::ranges::pop_heap(heap_, Cursor::kLater);
  current_ = heap_.back();
  heap_.pop_back();
  return &current_->record();
}

void Sorter::ForEach(const std::function<void(const Record&)>& visit) {
  for (Reader reader(std::array{this}); const Record* record = reader.Next();) visit(*record);
}

}  // namespace harrow
