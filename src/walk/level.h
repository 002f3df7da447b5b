#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "walk/vertex_table.h"

namespace harrow::walk {

// The vertices of one kind that a walk has met, numbered in that order.
struct Kind {
  // A vertex's place in the last level that had it.
  struct Mark {
    uint32_t hop;
    uint32_t entry;
    uint32_t source;  // The entry, in the level before, that last led to it.
  };

  VertexTable keys;
  std::vector<Mark> marks;
};

// The vertices that a walk is at after some hops.
struct Level {
  struct Entry {
    uint32_t vertex;
    uint32_t parent;  // The first entry of the level before that leads to it.
    uint64_t ways;    // How many paths do.
  };

  Kind* kind;
  uint32_t first_new;  // Vertices with a lower number were met at an earlier hop.
  std::vector<Entry> entries = {};
  // To list paths: for each entry, the entries of the next level that it leads to.
  std::vector<std::vector<uint32_t>> targets = {};

  std::string_view key(size_t entry) const { return kind->keys.key(entries[entry].vertex); }

  void Sort();  // By key.
};

}  // namespace harrow::walk
