#include "sql/key_ranges.h"

#include <fmt/format.h>

#include "sql/possible_values.h"

namespace harrow::sql {
namespace {

// Past these, a part's conditions are left to the filter.
constexpr size_t kMaxPartRanges = 50'000;
constexpr size_t kMaxPartBytes = 256;

// What may stand between the part and the next.
std::vector<std::string> SeparatorsAfter(const Declared& part) {
  if (!part.descending || !part.EndsAtZero()) return {part.until};
  return {std::string(1, '\0'), "\xFF"};
}

// The rest of each key whose next part has one of the values.
KeyRanges RestsOfKeys(const Declared& part, const KeyRanges& values) {
  if (part.width == 0 && part.until.empty() && !part.descending && !part.IsOrderedBytes()) {
    return values;
  }
  std::vector<KeyRange> rests;
  for (const KeyRange& range : values) {
    if (!range.IsOneRow()) rests.push_back(range);
    // A value that the stop begins with is below it, yet its keys may be above.
    for (size_t size = 0; size < range.stop.size(); ++size) {
      const std::string value = range.stop.substr(0, size);
      if (value < range.start || (part.width != 0 && size != part.width)) continue;
      if (part.EndsAtZero()) rests.push_back(KeyRange::Row(value));
      for (const std::string& end : SeparatorsAfter(part)) {
        rests.push_back(KeyRange::Prefix(value + end));
      }
    }
  }
  return Unite(std::move(rests));
}

// Keys that have none of the declared salts. They are read too, so too few buckets cost only time.
KeyRanges Unsalted(const Declaration& declaration) {
  std::vector<KeyRange> salted;
  salted.reserve(declaration.salts.size());
  for (const std::string& salt : declaration.salts) salted.push_back(KeyRange::Prefix(salt));
  return salted.empty() ? KeyRanges() : Complement(Unite(std::move(salted)));
}

struct Narrowing {
  KeyRanges keys = {KeyRange{}};
  size_t unused = 0;  // The first part whose conditions have had no say.
};

// From the conditions on that part and the next ones. The keys of any but the first part lack all
// that comes before it.
Narrowing KeysOfParts(const pb::Query& query, const RowBinder& rows, size_t first) {
  const Declaration& declaration = rows.declaration();
  std::vector<std::string> prefixes;
  if (first == 0) prefixes = declaration.salts;
  for (std::string& salt : prefixes) salt += declaration.salt_until;
  if (prefixes.empty()) prefixes.emplace_back();

  Narrowing made{.unused = first};
  for (size_t i = first; i < declaration.key.size() && rows.key_parts()[i]; ++i) {
    const Declared& part = declaration.key[i];
    const KeyRanges values = PossiblePart(query, *rows.key_parts()[i], part);
    const auto too_long = [](const KeyRange& it) {
      return std::max(it.start.size(), it.stop.size()) > kMaxPartBytes;
    };
    if (values == KeyRanges{KeyRange{}} || std::ranges::any_of(values, too_long)) break;
    const KeyRanges rests = RestsOfKeys(part, values);
    if (std::max(rests.size(), values.size()) * prefixes.size() > kMaxPartRanges) break;

    std::vector<KeyRange> narrowed = first == 0 ? Unsalted(declaration) : KeyRanges();
    std::vector<std::string> longer;
    for (const std::string& prefix : prefixes) {
      for (const KeyRange& rest : rests) {
        narrowed.push_back({prefix + rest.start, rest.stop.empty() ? KeyRange::Prefix(prefix).stop
                                                                   : prefix + rest.stop});
      }
      for (const std::string& end : SeparatorsAfter(part)) {
        for (const KeyRange& value : values) {
          longer.push_back(fmt::format("{}{}{}", prefix, value.start, end));
        }
      }
    }
    made = {Intersect(made.keys, Unite(std::move(narrowed))), i + 1};
    if (!std::ranges::all_of(values, &KeyRange::IsOneRow)) break;
    prefixes = std::move(longer);
  }
  return made;
}

void AddSkip(pb::Query& query, const RowBinder& rows, size_t from_part) {
  constexpr size_t kMaxRests = 256;
  for (size_t i = std::max<size_t>(from_part, 1); i < rows.declaration().key.size(); ++i) {
    const KeyRanges rests = KeysOfParts(query, rows, i).keys;
    if (rests == KeyRanges{KeyRange{}} || rests.size() > kMaxRests) continue;
    query.mutable_skip()->set_layout(rows.declaration().KeyLayout(i));
    for (const KeyRange& rest : rests) ToWire(rest, query.mutable_skip()->add_rests());
    return;
  }
}

}  // namespace

KeyRanges PlanKeys(pb::Query& query, const RowBinder& rows) {
  const Narrowing by_parts = KeysOfParts(query, rows, 0);
  KeyRanges keys = Intersect(PossibleInput(query, 0), by_parts.keys);
  if (!std::ranges::all_of(keys, &KeyRange::IsOneRow)) AddSkip(query, rows, by_parts.unused);
  return keys;
}

}  // namespace harrow::sql
