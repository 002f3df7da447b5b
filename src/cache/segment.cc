#include "cache/segment.h"

#include "cache/abbreviations.h"

namespace harrow::cache {
namespace {

[[noreturn]] void FailSegment() { Fail(Code::kCorrupt, "a segment of the cache is damaged"); }

// For the first row in [from, to) that is not before the text. Its result is its `from`.
struct Search {
  std::string_view text;
  size_t from;
  size_t to;
};

// Each pass takes one step of every search, and asks for the memory of its next. So the waits for
// memory overlap.
void SearchTogether(const Segment& keys, std::span<Search> searches) {
  for (bool more = true; std::exchange(more, false);) {
    for (Search& it : searches) {
      if (it.from >= it.to) continue;
      const size_t middle = (it.from + it.to) / 2;
      const size_t before = BytesPrecede(keys.Text(middle), it.text);
      it.from += (middle + 1 - it.from) * before;
      it.to = middle + (it.to - middle) * before;
      __builtin_prefetch(keys.Text((it.from + it.to) / 2).data());
      more = true;
    }
  }
}

// Takes texts in order, and narrows the search for each to the rows that share its abbreviation.
class Narrower {
 public:
  Narrower(const Segment& keys, const char* abbreviations)
      : keys_(keys), abbreviations_(abbreviations) {}

  [[gnu::always_inline]] Search Next(std::string_view text) {
    while (end_ == 0 || BytesPrecede(last_, text)) {
      if (end_ == keys_.size()) return {text, end_, end_};
      EnterNextGroup();
    }
    if (BytesPrecede(text, first_)) return {text, row_, row_};
    const uint64_t wanted = Abbreviate(text, prefix_);
    row_ = FindAbbreviation(abbreviations_, row_, end_, wanted);
    const bool ties =
        row_ < end_ && LoadNative<uint32_t>(abbreviations_ + row_ * sizeof(uint32_t)) == wanted;
    return {text, row_, ties ? FindAbbreviation(abbreviations_, row_, end_, wanted + 1) : row_};
  }

 private:
  void EnterNextGroup() {
    row_ = end_;
    end_ = std::min(keys_.size(), row_ + kAbbreviatedGroup);
    first_ = keys_.Text(row_);
    last_ = keys_.Text(end_ - 1);
    prefix_ = SharedPrefix(first_, last_);
    __builtin_prefetch(keys_.Text(end_ + kAbbreviatedGroup - 1).data());
  }

  const Segment& keys_;
  const char* abbreviations_;
  size_t row_ = 0;

  // Of the current group.
  size_t end_ = 0;
  std::string_view first_;
  std::string_view last_;
  size_t prefix_ = 0;
};

}  // namespace

Segment::Segment(std::string_view bytes) {
  ByteReader in(bytes);
  size_ = in.Varint();
  const uint8_t type = in.Byte();
  if (!pb::Type_IsValid(type)) FailSegment();
  type_ = static_cast<pb::Type>(type);
  outcomes_ = Packed(in, size_);
  if (type_ == pb::TEXT) {
    ReadText(in);
    return;
  }
  units_ = Packed(in, size_);
  scales_ = Packed(in, size_);
  highs_ = Packed(in, size_);
  if (scales_.bounds().least < 0 || scales_.bounds().greatest > Decimal::kMaxDigits) FailSegment();
}

void Segment::ReadText(ByteReader& in) {
  entries_ = in.Varint();
  is_dictionary_ = in.Byte() != 0;
  if (is_dictionary_) codes_ = Packed(in, size_);
  same_size_ = in.Byte() != 0;
  if (same_size_) {
    entry_size_ = in.Varint();
  } else {
    ends_ = Packed(in, entries_);
  }
  bytes_ = in.Delimited();
  abbreviations_ = in.Delimited();
  if (entries_ * entry_size_ > bytes_.size() ||
      (is_dictionary_ ? entries_ > kMaxDictionaryEntries : entries_ != size_)) {
    FailSegment();
  }
}

bool Segment::has_values() const {
  return size_ > 0 && (!outcomes_.constant() || outcome(0) == Outcome::kValue);
}

void Segment::UnpackText(size_t from, size_t count, std::string_view* out) const {
  if (is_dictionary_) {
    for (size_t i = 0; i < count; ++i) out[i] = Entry(codes_[from + i]);
  } else if (same_size_) {
    const size_t size = entry_size_;
    const char* next = bytes_.data() + from * size;
    for (size_t i = 0; i < count; ++i, next += size) out[i] = {next, size};
  } else {
    const Packed ends = ends_;
    const std::string_view bytes = bytes_;
    size_t start = from == 0 ? 0 : std::min<size_t>(ends[from - 1], bytes.size());
    for (size_t i = 0; i < count; ++i) {
      const size_t end = std::clamp<size_t>(ends[from + i], start, bytes.size());
      out[i] = {bytes.data() + start, end - start};
      start = end;
    }
  }
}

size_t Segment::LowerBound(std::string_view text, size_t from, size_t to) const {
  Search search{text, from, to};
  SearchTogether(*this, {&search, 1});
  return search.from;
}

std::vector<uint32_t> Segment::LowerBounds(std::span<const std::string_view> texts) const {
  std::vector<uint32_t> rows;
  rows.reserve(texts.size());
  for (std::array<Search, 32> searches; !texts.empty();) {
    const std::span some = std::span(searches).first(std::min(searches.size(), texts.size()));
    for (size_t i = 0; i < some.size(); ++i) some[i] = {texts[i], 0, size_};
    SearchTogether(*this, some);
    for (const Search& it : some) rows.push_back(it.from);
    texts = texts.subspan(some.size());
  }
  return rows;
}

std::vector<Segment::Place> Segment::Locate(const Segment& texts) const {
  if (is_dictionary_ || abbreviations_.size() != size_ * sizeof(uint32_t)) FailSegment();
  std::vector<Place> places(texts.size());
  Narrower narrower(*this, abbreviations_.data());
  std::array<Search, 32> searches;
  std::array<size_t, searches.size()> owners{};  // Positions in `texts`.
  for (size_t next = 0; next < places.size();) {
    size_t count = 0;
    for (; next < places.size() && count < searches.size(); ++next) {
      const Search search = narrower.Next(texts.Text(next));
      places[next].row = search.from;
      if (search.from == search.to) continue;
      __builtin_prefetch(Text((search.from + search.to) / 2).data());
      owners[count] = next;
      searches[count++] = search;
    }
    SearchTogether(*this, std::span(searches).first(count));
    for (size_t i = 0; i < count; ++i) {
      const auto row = static_cast<uint32_t>(searches[i].from);
      places[owners[i]] = {row, row < size_ && SameBytes(Text(row), searches[i].text)};
    }
  }
  return places;
}

}  // namespace harrow::cache
