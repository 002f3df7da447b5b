#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/file.h"

namespace harrow {

// Sorts any number of records by key, in bounded memory, with a temporary file for the rest.
// Records with equal keys come in no set order.
class Sorter {
  class Cursor;

 public:
  struct Record {
    std::string_view key;
    std::string_view data;
  };

  // Only the first `wanted` records are sure to be kept.
  explicit Sorter(size_t memory_bytes = 48 << 20, uint64_t wanted = UINT64_MAX)
      : memory_bytes_(memory_bytes), wanted_(wanted) {}

  // False if the key is known to be too late. So is then any key that starts with it.
  bool Wants(std::string_view key) const { return !bound_ || key < *bound_; }
  void Add(const Record& record);

  // Sorts what is in memory now, rather than when it is first visited.
  void SortHeld();

  // Moves what is in memory to the file. Add() does that when held_bytes() passes the limit.
  void Spill();
  size_t held_bytes() const { return bytes_.used_bytes() + 2 * held_.size() * sizeof(Entry); }

  // Reads the records of several sorters as one series. They must not change meanwhile.
  class Reader {
   public:
    explicit Reader(std::span<Sorter* const> sorters);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    // Valid until the next call. Null at the end.
    const Record* Next();

   private:
    std::vector<std::unique_ptr<Cursor>> cursors_;
    std::vector<Cursor*> heap_;  // All that have records left, but the current one.
    Cursor* current_ = nullptr;
  };

  void ForEach(const std::function<void(const Record&)>& visit);

  size_t used_bytes() const { return bytes_.used_bytes() + held_.capacity() * sizeof(Entry); }
  uint64_t spilled_bytes() const { return spilled_bytes_; }

 private:
  struct Entry {
    // The key's first 16 bytes, which settle most comparisons with no cache miss.
    uint64_t head;
    uint64_t tail;
    const char* bytes;  // The u32 sizes of key and data, then both.

    Record record() const;
    bool operator<(const Entry& other) const;
  };

  struct Chunk {
    uint64_t offset;
    size_t size;
  };
  using Run = std::vector<Chunk>;

  void Hold(const Record& record);
  void Trim();

  size_t memory_bytes_;
  uint64_t wanted_;
  std::optional<std::string> bound_;
  Arena bytes_;
  std::vector<Entry> held_;
  std::optional<File> spill_;
  std::vector<Run> runs_;
  uint64_t spilled_bytes_ = 0;
};

}  // namespace harrow
