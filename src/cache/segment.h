// One column of a run of rows, as the cache stores it.
//
//   segment  varint rows, u8 pb::Type, each row's Outcome, and then numbers or text
//   numbers  the low 64 bits of each, its scale, and what its high 64 bits add to the sign
//   text     varint entries; u8 1 and each row's entry, or u8 0 if each row has its own;
//            u8 1 and the varint size of all entries, or u8 0 and where each ends; delimited bytes;
//            delimited abbreviations.h, which only keys have
//
// Each list of integers is Packed, so one that does not vary takes no room. A boolean is the number
// 0 or 1, and a double is its bits. In a dictionary, entry 0 stands for NULL.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "cache/packed.h"
#include "column/decoded_column.h"

namespace harrow::cache {

inline constexpr size_t kMaxDictionaryEntries = 4096;

// A view of a segment's bytes.
class Segment {
 public:
  // Throws kCorrupt.
  explicit Segment(std::string_view bytes);

  size_t size() const { return size_; }
  pb::Type type() const { return type_; }

  const Packed& outcomes() const { return outcomes_; }
  Outcome outcome(size_t row) const { return static_cast<Outcome>(outcomes_[row]); }
  bool has_values() const;

  // Of numbers. If they are narrow, they share a scale and fit 64 bits.
  const Packed& units() const { return units_; }
  bool narrow() const { return scales_.constant() && highs_.constant() && highs_[0] == 0; }
  int scale() const { return static_cast<int>(scales_[0]); }
  Decimal Exact(size_t row) const {
    const auto high = static_cast<__uint128_t>(highs_[row]) << 64;
    return {static_cast<Int128>(high + static_cast<__uint128_t>(Int128{units_[row]})),
            static_cast<int>(scales_[row])};
  }

  // Of text.
  bool is_dictionary() const { return is_dictionary_; }
  const Packed& codes() const { return codes_; }
  size_t entries() const { return entries_; }
  [[gnu::always_inline]] std::string_view Entry(size_t entry) const {
    if (entry >= entries_) return {};
    if (same_size_) return {bytes_.data() + entry * entry_size_, entry_size_};
    const size_t end = std::min<size_t>(ends_[entry], bytes_.size());
    const size_t start = entry == 0 ? 0 : std::min<size_t>(ends_[entry - 1], end);
    return {bytes_.data() + start, end - start};
  }
  [[gnu::always_inline]] std::string_view Text(size_t row) const {
    return Entry(is_dictionary_ ? codes_[row] : row);
  }
  void UnpackText(size_t from, size_t count, std::string_view* out) const;

  // Of text that is in order: the first row in [from, to) that is not before `text`, or else `to`.
  size_t LowerBound(std::string_view text, size_t from, size_t to) const;

  // The same among all rows, for each of many texts at once.
  std::vector<uint32_t> LowerBounds(std::span<const std::string_view> texts) const;

  // Of keys: the same for `texts` that are in order too, and so many that few rows lie between.
  struct Place {
    uint32_t row;
    bool found;  // The row has that very text.
  };
  std::vector<Place> Locate(const Segment& texts) const;

 private:
  void ReadText(ByteReader& in);

  size_t size_;
  pb::Type type_;
  Packed outcomes_;

  Packed units_;
  Packed scales_;
  Packed highs_;

  size_t entries_ = 0;
  bool is_dictionary_ = false;
  Packed codes_;
  bool same_size_ = false;
  size_t entry_size_ = 0;
  Packed ends_;
  std::string_view bytes_;
  std::string_view abbreviations_;
};

}  // namespace harrow::cache
