#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace harrow {

// Row keys from `start` up to, but not including, `stop`. An empty `stop` has no end.
struct KeyRange {
  std::string start;
  std::string stop;

  static KeyRange Row(std::string_view row);
  static KeyRange Prefix(std::string_view prefix);

  bool empty() const { return !stop.empty() && stop <= start; }
  bool EndsAfter(std::string_view row) const { return stop.empty() || row < stop; }
  bool Contains(std::string_view row) const { return row >= start && EndsAfter(row); }
  bool Overlaps(const KeyRange& other) const {
    return EndsAfter(other.start) && other.EndsAfter(start);
  }
  bool IsOneRow() const {
    return stop.size() == start.size() + 1 && stop.back() == '\0' && stop.starts_with(start);
  }
  std::string ToString() const;

  bool operator==(const KeyRange&) const = default;
};

// Ranges that are sorted, not empty, and do not overlap.
using KeyRanges = std::vector<KeyRange>;

// Whether each ends before the next starts.
bool InOrderAndApart(const std::vector<KeyRange>& ranges);

// The first key after `row`.
std::string Successor(std::string_view row);

// The keys in any of `ranges`, which may be in any order, empty or overlapping.
KeyRanges Unite(std::vector<KeyRange> ranges);
KeyRanges Intersect(const KeyRanges& a, const KeyRanges& b);
KeyRanges Complement(const KeyRanges& ranges);

}  // namespace harrow
