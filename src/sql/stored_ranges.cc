#include "sql/stored_ranges.h"

#include "base/calendar.h"
#include "functions/integer_form.h"
#include "functions/key_layout.h"

namespace harrow::sql {
namespace {

// The number that a time of Phoenix's starts with.
std::optional<Declared> MillisecondsOf(const Declared& type) {
  if (!type.binary || (!type.type.ends_with("_date") && !type.type.ends_with("_timestamp"))) {
    return {};
  }
  return Declared{.type = type.type.starts_with("phoenix_unsigned") ? "long" : "phoenix_long",
                  .binary = true};
}

// Adds the bytes of the stored numbers from `low` to `high`.
void AddNumbers(const Declared& part, Int128 low, Int128 high, std::vector<KeyRange>& ranges) {
  constexpr size_t kMaxOrderedDigits = 30;
  const auto* form = part.binary ? functions::FindIntegerForm(part.type) : nullptr;
  const auto write = [&](Int128 number) {
    return form != nullptr ? form->Write(number)
                           : fmt::format("{:0{}}", number, std::max<size_t>(part.width, 1));
  };
  const bool padded = form == nullptr && part.width > 0 && part.width <= kMaxOrderedDigits;
  if (form != nullptr || padded) {
    low = std::max(low, padded ? 0 : form->least());
    high = std::min(high, padded ? PowerOfTen(static_cast<int>(part.width)) - 1 : form->greatest());
  }
  if (low > high) return;
  if (!padded && (form == nullptr || form->little_endian)) {
    ranges.push_back(low == high ? KeyRange::Row(write(low)) : KeyRange{});
  } else if (write(low) <= write(high)) {
    ranges.push_back({write(low), Successor(write(high))});
  } else {  // Negative numbers come last.
    ranges.push_back({write(0), Successor(write(high))});
    ranges.push_back({write(low), Successor(write(-1))});
  }
}

// Values of one width come in the opposite order once they are inverted.
KeyRange InvertedRange(KeyRange range, size_t width) {
  if (range.stop.empty()) range.stop.assign(width, '\xFF');
  range.start.resize(width);
  range.stop.resize(width);
  return {functions::Inverted(range.stop), Successor(functions::Inverted(range.start))};
}

}  // namespace

bool HoldsText(const Declared& type) {
  return Among(type.type, {"text", "untyped", "ordered_text"}) ||
         (type.type == "phoenix_char" && type.width > 0);
}

bool HasStoredRanges(const Declared& type) {
  if (HoldsText(type)) return true;
  if (type.binary) return functions::FindIntegerForm(type.type) != nullptr || MillisecondsOf(type);
  if (!type.format.empty()) return type.HasOrderedFormat();
  return Among(type.type, {"integer", "date", kSpelledNumber, kSpelledTime});
}

void AddValues(const Declared& type, Int128 low, Int128 high, std::vector<KeyRange>& ranges) {
  if (const std::optional<Declared> count = MillisecondsOf(type)) {
    const size_t first = ranges.size();
    AddNumbers(*count, FloorDivide(low, 1000), FloorDivide(high, 1000), ranges);
    for (size_t i = first; type.type.ends_with("timestamp") && i < ranges.size(); ++i) {
      ranges[i].stop = KeyRange::Prefix(ranges[i].stop.substr(0, sizeof(int64_t))).stop;
    }
    return;
  }
  if (type.epoch_unit > 0) {
    low = -FloorDivide(-low, type.epoch_unit);
    high = FloorDivide(high, type.epoch_unit);
    if (type.reversed) low = type.ReversedFrom() - std::exchange(high, type.ReversedFrom() - low);
  }
  if (type.binary || type.type == "integer") return AddNumbers(type, low, high, ranges);
  const auto write = [&](Int128 time) {
    return FormatTimeAs(static_cast<int64_t>(std::clamp<Int128>(time, kFirstTime, kLastTime)),
                        type.format.empty() ? "%Y-%m-%d" : type.format);
  };
  if (low > high) return;
  if (type.type == kSpelledTime) {
    ranges.push_back({write(low - kDay), KeyRange::Prefix(write(high + kDay)).stop});
  } else {
    ranges.push_back({write(low), Successor(write(high))});
  }
}

// Past any sign, such text begins with a zero, a point or the significant digits; a point may part
// those, and zeros may follow them.
void AddSpellings(const Decimal& number, std::vector<KeyRange>& ranges) {
  const std::string sign = number.units < 0 ? "-" : "";
  const auto add = [&](const std::string& start) { ranges.push_back(KeyRange::Prefix(start)); };
  if (number.units >= 0) std::ranges::for_each(std::array{"+", "0", "."}, add);
  if (number.units <= 0) std::ranges::for_each(std::array{"-0", "-."}, add);
  if (number.units == 0) return;
  std::string digits = fmt::format("{}", number.units < 0 ? -number.units : number.units);
  digits.erase(digits.find_last_not_of('0') + 1);
  for (size_t point = 1; point < digits.size(); ++point) {
    add(sign + std::string(digits).insert(point, "."));
  }
  // So few other numbers start with more zeros than that, that one range can take them all.
  constexpr size_t kSpareZeros = 6;
  const std::string whole = fmt::format("{}", number.Split().first);
  for (const size_t longest = std::max(whole.size(), digits.size()) + kSpareZeros;
       digits.size() < longest; digits += '0') {
    add(sign + digits + ".");
    ranges.push_back({sign + digits + "E", sign + digits + "f"});  // From E to e.
  }
  add(sign + digits);
  ranges.push_back(KeyRange::Row(whole));
}

void AddWrittenDates(std::string_view iso, bool below, std::vector<KeyRange>& ranges) {
  const auto add = [&](const std::string& start) { ranges.push_back(KeyRange::Prefix(start)); };
  // The offset of a time can put it on another day than the one that is written.
  const int64_t slack = IsIsoDate(iso) ? 0 : 2 * kDay;
  const std::string first = FormatDate(std::max(*ParseTime(iso) - slack, kFirstTime));
  const std::string last = FormatDate(std::min(*ParseTime(iso) + slack, kLastTime));
  ranges.push_back(below ? KeyRange{"", KeyRange::Prefix(last).stop} : KeyRange{first, ""});
  for (const char initial : std::string_view("ADFJMNOSadfjmnos")) add({initial});
  for (int day = 1; day <= 31; ++day) {
    for (const char mark : std::string_view("/.- ")) {
      add(fmt::format("{}{}", day, mark));
      add(fmt::format("{:02}{}", day, mark));
    }
  }
  // One that starts with its year can be out of order only within that year.
  for (const std::string& day : {first, last}) {
    const std::string year = day.substr(0, 4);
    add(year + " ");
    ranges.push_back({year + "-A", year + "0"});
    for (char digit = '1'; digit <= '9'; ++digit) {
      add(fmt::format("{}-{}-", year, digit));
      const std::string unpadded = day.substr(0, 8) + digit;
      ranges.insert(ranges.end(), {{unpadded, unpadded + "0"}, {unpadded + ":", unpadded + "U"}});
    }
  }
}

KeyRanges FinishRanges(const Declared& type, const KeyRanges& ranges) {
  const bool framed = type.binary && HoldsText(type);
  if ((!framed && !type.descending) || ranges == KeyRanges{KeyRange{}}) return ranges;
  std::vector<KeyRange> stored;
  for (const KeyRange& range : ranges) {
    if (!range.IsOneRow()) {
      if (framed || type.width == 0) return {KeyRange{}};
      stored.push_back(InvertedRange(range, type.width));
      continue;
    }
    std::string value = range.start;
    if (type.type == "ordered_text") value.insert(0, 1, '\x34').push_back('\0');
    if (type.type == "phoenix_char") value.resize(type.width, ' ');
    stored.push_back(KeyRange::Row(type.descending ? functions::Inverted(value) : value));
  }
  return Unite(std::move(stored));
}

}  // namespace harrow::sql
