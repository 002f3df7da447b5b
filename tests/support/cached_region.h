// A region whose files and memstore change, with a column cache in memory.
#pragma once

#include <list>
#include <set>

#include "host/segment_store.h"
#include "protocol/wire.h"
#include "support/cells.h"

namespace harrow::test {

class MemoryStore : public SegmentStore {
 public:
  struct Entry {
    pb::RunHead head;
    std::map<std::string, std::string> segments = {};
  };

  std::unique_ptr<KeptRun> Find(const KeyRange& rows, std::span<const std::string>) override {
    for (const auto& [start, run] : runs) {
      if (FromWire(run.head.rows()).Overlaps(rows)) return std::make_unique<Copy>(run);
    }
    return nullptr;
  }

  bool LoadsInPlace() const override { return in_place; }
  void NoteMisses(std::span<const std::string> names, size_t) override {
    missed.insert(names.begin(), names.end());
  }

  bool Admits(const KeyRange&) override { return admits; }

  bool Keep(const pb::RunHead& head, const Segments& segments) override {
    if (!keeps) return false;
    std::erase_if(runs, [&](const auto& it) {
      return FromWire(it.second.head.rows()).Overlaps(FromWire(head.rows())) &&
             it.second.head.SerializeAsString() != head.SerializeAsString();
    });
    Entry& run = runs.try_emplace(head.rows().start(), Entry{head}).first->second;
    for (const auto& [name, bytes] : segments) run.segments[name] = bytes;
    return true;
  }

  size_t bytes() const {
    size_t total = 0;
    for (const auto& [start, run] : runs) {
      for (const auto& [name, segment] : run.segments) total += segment.size();
    }
    return total;
  }

  std::map<std::string, Entry> runs;  // By start.
  bool admits = true;
  bool keeps = true;
  bool in_place = true;
  std::set<std::string> missed;  // The names that look-ups have lacked.

 private:
  class Copy : public KeptRun {
   public:
    explicit Copy(Entry run) : run_(std::move(run)) {}

    const pb::RunHead& head() const override { return run_.head; }

    std::vector<std::string> names() override {
      std::vector<std::string> names;
      names.reserve(run_.segments.size());
      for (const auto& [name, bytes] : run_.segments) names.push_back(name);
      return names;
    }

    std::optional<std::string_view> Load(const std::string& name) override {
      const auto found = run_.segments.find(name);
      if (found == run_.segments.end()) return {};
      return found->second;
    }

   private:
    Entry run_;
  };
};

class CachedRegion : public Region {
 public:
  explicit CachedRegion(std::vector<Family> families = {{.name = "d"}}) {
    state.families = std::move(families);
  }

  // One that is not a file stands for a memstore.
  void Add(size_t family, const Cells& cells, bool is_file = true,
           const hfile::WriterOptions& options = {.block_bytes = 4000}) {
    const hfile::Reader& file = files_.emplace_back(MemoryFile(HFileOf(cells, options)));
    state.streams.push_back({file.name(), family, file.format(),
                             is_file ? std::to_string(++made_) : "", file.rows(),
                             file.greatest_sequence()});
  }

  void Flush() {
    for (Stream& stream : state.streams) {
      if (stream.identity.empty()) stream.identity = std::to_string(++made_);
    }
  }

  void Remove(size_t stream) {
    state.streams.erase(state.streams.begin() + static_cast<ptrdiff_t>(stream));
    files_.erase(std::next(files_.begin(), static_cast<ptrdiff_t>(stream)));
  }

  const Snapshot& snapshot() const override { return state; }
  SegmentStore* cache() override { return &store; }

  std::unique_ptr<BlockStream> Open(size_t stream, const KeyRanges& ranges) override {
    return std::next(files_.begin(), static_cast<ptrdiff_t>(stream))->Open(ranges);
  }

  Snapshot state;
  MemoryStore store;

 private:
  std::list<hfile::Reader> files_;
  int made_ = 0;
};

}  // namespace harrow::test
