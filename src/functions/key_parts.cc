// Cutting a row key into its declared parts.
#include <absl/strings/ascii.h>

#include "base/calendar.h"
#include "base/escape.h"
#include "functions/characters.h"
#include "functions/each.h"
#include "functions/key_layout.h"

namespace harrow::functions {
namespace {

// Of the part that the rest of a key starts with. More than that rest if it does not fit.
size_t PartSize(Text rest, const KeyPartLayout& part) {
  const bool descending = part.Has(KeyPartLayout::kDescending);
  if (part.Has(KeyPartLayout::kOrderedBytes)) return OrderedSize(rest, descending);
  if (part.width > 0) return part.width;
  if (part.Has(KeyPartLayout::kEndsAtZero)) {
    return std::min(descending ? rest.find_first_of(Text("\0\xFF", 2)) : rest.find('\0'),
                    rest.size());
  }
  if (!part.until.empty()) return Search(rest, part.until);
  return rest.size() - (descending && rest.ends_with('\xFF') ? 1 : 0);
}

// Gives the part at that position, in which a salt counts, as it is stored.
Maybe<Text> CutKeyPart(Call& call, Text key, Text layout, int64_t position) {
  for (ByteReader in(layout);; --position) {
    const KeyPartLayout part = KeyPartLayout::Read(in);
    const size_t size = PartSize(key, part);
    const bool may_end = part.Has(KeyPartLayout::kEndsAtZero);
    const bool found = may_end && (part.width == 0 || size == key.size());
    if (size > key.size() || (!found && !key.substr(size).starts_with(part.until))) {
      return call.Bad("does not have the parts that are declared for the row key");
    }
    if (position <= 0) {
      if (size == 0 && part.Has(KeyPartLayout::kEmptyIsNull)) return {};
      return key.substr(0, size);
    }
    key.remove_prefix(std::min(size + part.until.size(), key.size()));
    if (may_end && key.empty()) return {};
  }
}

// In a key each value must have just one spelling, or a range could miss it.
Maybe<Decimal> ParseKeyInteger(Call& call, Text text, bool padded) {
  if (text.empty()) return {};
  const Text digits = text.substr(!padded && text.starts_with('-') ? 1 : 0);
  if (!std::ranges::all_of(digits, absl::ascii_isdigit)) return call.Bad("is not all digits");
  if (!padded && digits.starts_with('0') && text != "0") {
    return call.Bad("has a leading zero, so its part of the key needs a WIDTH");
  }
  const Maybe<Decimal> number = Decimal::Parse(text);
  return number ? number : call.Bad("is not an integer of up to 38 digits");
}

Maybe<int64_t> ParseKeyTime(Call& call, Text text, Text format) {
  const Maybe<int64_t> time = ParseTimeAs(text, format);
  if (text.empty() || (time && FormatTimeAs(*time, format) == text)) return time;
  return call.Bad("does not have the form " + Quote(format));
}

}  // namespace

std::optional<size_t> PrefixSize(Text key, Text layout) {
  Text rest = key;
  for (ByteReader in(layout); !in.empty();) {
    const KeyPartLayout part = KeyPartLayout::Read(in);
    const size_t size = PartSize(rest, part);
    const bool found = part.Has(KeyPartLayout::kEndsAtZero) && part.width == 0;
    if (size >= rest.size() || (!found && !rest.substr(size).starts_with(part.until))) return {};
    rest.remove_prefix(std::min(size + part.until.size(), rest.size()));
  }
  return key.size() - rest.size();
}

std::vector<Function> KeyFunctions() {
  return {
      {"_key_part", {kBytes, kBytes, kExact}, kText, Each(CutKeyPart)},
      {"_key_integer", {kText, kBoolean}, kExact, Each(ParseKeyInteger)},
      {"_key_time", {kText, kText}, kClock, Each(ParseKeyTime)},
      {"invert", {kBytes}, kText, Each(Inverted)},
  };
}

}  // namespace harrow::functions
