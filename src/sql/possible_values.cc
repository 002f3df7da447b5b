#include "sql/possible_values.h"

#include <map>

#include "base/calendar.h"
#include "base/value.h"
#include "functions/integer_form.h"

namespace harrow::sql {
namespace {

using Expression = pb::Expression;

// Beyond any number that a key can hold in order, yet safe to add to.
constexpr Int128 kHuge = Int128{1} << 120;

// How a subject compares with a constant when a test has its outcome.
struct Comparison {
  bool below = false;
  bool equal = false;
  bool above = false;
};

std::vector<ValueView> ValuesOf(const Expression& expression) {
  std::vector<ValueView> values;
  for (ByteReader in(expression.values()); !in.empty();) values.push_back(ReadValue(in));
  std::erase_if(values, [](const ValueView& it) { return std::holds_alternative<Null>(it); });
  return values;
}

void AddTexts(const std::string& text, Comparison is, std::vector<KeyRange>& ranges) {
  if (is.below && !text.empty()) ranges.push_back({"", text});
  if (is.equal) ranges.push_back(KeyRange::Row(text));
  if (is.above) ranges.push_back({Successor(text), ""});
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

// Adds all that Decimal::Parse may read as the number. Past any sign, such text begins with a zero,
// a point or the significant digits; a point may part those, and zeros may follow them.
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
  for (; std::ssize(digits) <= Decimal::kMaxDigits; digits += '0') {
    for (const char* next : {".", "E", "e"}) add(sign + digits + next);
  }
  ranges.push_back(KeyRange::Row(fmt::format("{}", number.Split().first)));
}

// As AddNumbers, for values, which may be times.
void AddValues(const Declared& part, Int128 low, Int128 high, std::vector<KeyRange>& ranges) {
  if (part.epoch_unit > 0) {
    low = -FloorDivide(-low, part.epoch_unit);
    high = FloorDivide(high, part.epoch_unit);
    if (part.reversed) low = part.ReversedFrom() - std::exchange(high, part.ReversedFrom() - low);
  }
  if (part.binary || part.type == "integer") return AddNumbers(part, low, high, ranges);
  const auto write = [&](Int128 time) {
    return FormatTimeAs(static_cast<int64_t>(std::clamp<Int128>(time, kFirstTime, kLastTime)),
                        part.format.empty() ? "%Y-%m-%d" : part.format);
  };
  if (low <= high) ranges.push_back({write(low), Successor(write(high))});
}

class Analysis {
 public:
  Analysis(const pb::Query& query, uint32_t subject, const Declared& part)
      : query_(query), subject_(subject), part_(part), is_text_(part.type == "text") {}

  // For the rows where the expression comes out as `outcome`.
  const KeyRanges& Where(uint32_t id, bool outcome) {
    const auto [known, added] = known_.try_emplace({id, outcome});
    KeyRanges& values = known->second;
    if (!added) return values;
    const Expression& test = At(id);
    if (test.op() == Expression::NOT) return values = Where(test.arguments(0), !outcome);
    if (test.op() != Expression::AND && test.op() != Expression::OR) {
      return values = Test(test, outcome).value_or(KeyRanges{KeyRange{}});
    }
    const bool needs_all = (test.op() == Expression::AND) == outcome;
    if (needs_all) values = {KeyRange{}};
    for (const uint32_t argument : test.arguments()) {
      const KeyRanges& more = Where(argument, outcome);
      if (needs_all) {
        values = Intersect(values, more);
      } else {
        values.insert(values.end(), more.begin(), more.end());
      }
    }
    return values = Unite(std::move(values));
  }

 private:
  const Expression& At(uint32_t id) const { return query_.expressions(static_cast<int>(id)); }

  // Nothing unless the expression is the subject, or its day; then whether it is the day.
  std::optional<bool> ByDay(uint32_t id) const {
    if (id == subject_) return part_.type == "date" && part_.format.empty();
    const Expression& call = At(id);
    if (is_text_ || call.op() != Expression::CALL) return {};
    const bool truncates =
        call.function() == "date_trunc" && At(call.arguments(0)).op() == Expression::CONSTANT &&
        ValuesOf(At(call.arguments(0))) == std::vector<ValueView>{std::string_view("day")};
    const bool keeps_day = truncates || call.function() == "_date_of" || call.function() == "_time";
    return keeps_day && ByDay(*call.arguments().rbegin()) ? std::optional(true) : std::nullopt;
  }

  std::optional<KeyRanges> Test(const Expression& test, bool outcome) const {
    if (test.op() == Expression::CALL) return outcome ? Prefix(test) : std::nullopt;
    if (test.op() < Expression::IN || test.op() > Expression::LESS_OR_EQUAL) return {};
    const bool list = test.op() == Expression::IN;
    const bool on_left = list || ByDay(test.arguments(0));
    const std::optional<bool> by_day = ByDay(test.arguments(on_left ? 0 : 1));
    const Expression& other = list ? test : At(test.arguments(on_left ? 1 : 0));
    if (!by_day || (!list && other.op() != Expression::CONSTANT)) return {};
    if (list && !outcome && !is_text_) return {};

    const bool less = test.op() >= Expression::LESS;
    Comparison is{less && on_left, test.op() != Expression::LESS, less && !on_left};
    if (!outcome && !list) is = {!is.below, !is.equal, !is.above};
    std::vector<KeyRange> ranges;
    for (const ValueView& value : ValuesOf(other)) {
      if (is_text_) {
        AddTexts(Spell(value), is, ranges);
      } else if (!AddAround(value, *by_day, is, ranges)) {
        return {};
      }
    }
    return list && !outcome ? Complement(Unite(std::move(ranges))) : Unite(std::move(ranges));
  }

  bool AddAround(ValueView value, bool by_day, Comparison is, std::vector<KeyRange>& ranges) const {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      const std::optional<int64_t> day = ParseDate(*text);
      if (!day) return false;
      value = Decimal{*day};
    }
    if (part_.type == kSpelledNumber) {
      AddSpellings(std::get<Decimal>(value), ranges);
      return !is.below && !is.above;
    }
    const auto [floor, fraction] = std::get<Decimal>(value).Split();
    if (floor <= -kHuge || floor >= kHuge) return false;
    const auto add = [&](Int128 low, Int128 high) {
      if (by_day) {
        low = -FloorDivide(-low, kDay) * kDay;
        high = FloorDivide(high, kDay) * kDay + kDay - 1;
      }
      AddValues(part_, low, high, ranges);
    };
    if (is.below) add(-2 * kHuge, fraction != 0 || is.equal ? floor : floor - 1);
    if (is.equal && fraction == 0) add(floor, floor);
    if (is.above) add(floor + 1, 2 * kHuge);
    return true;
  }

  std::optional<KeyRanges> Prefix(const Expression& call) const {
    const bool like = call.function() == "_like";
    if (!is_text_ || (!like && call.function() != "starts_with") || call.arguments(0) != subject_ ||
        At(call.arguments(1)).op() != Expression::CONSTANT) {
      return {};
    }
    const auto text = [&](int argument) {
      ByteReader in(At(call.arguments(argument)).values());
      return Spell(ReadValue(in), "");
    };
    const std::string pattern = text(1);
    const size_t size = like ? pattern.find_first_of("%_" + text(2)) : pattern.size();
    return KeyRanges{KeyRange::Prefix(pattern.substr(0, size))};
  }

  const pb::Query& query_;
  uint32_t subject_;
  const Declared& part_;
  bool is_text_;
  std::map<std::pair<uint32_t, bool>, KeyRanges> known_;
};

bool CanBeWritten(const Declared& part) {
  if (part.binary) return functions::FindIntegerForm(part.type) != nullptr;
  if (!part.format.empty()) return part.HasOrderedFormat();
  return part.type == "text" || part.type == "integer" || part.type == "date" ||
         part.type == kSpelledNumber;
}

}  // namespace

KeyRanges PossiblePart(const pb::Query& query, uint32_t expression, const Declared& part) {
  if (!query.has_filter() || !CanBeWritten(part)) return {KeyRange{}};
  return Analysis(query, expression, part).Where(query.filter(), true);
}

KeyRanges PossibleInput(const pb::Query& query, uint32_t input) {
  const auto found = std::ranges::find_if(query.expressions(), [&](const Expression& it) {
    return it.op() == Expression::INPUT && it.input() == input;
  });
  return PossiblePart(query, found - query.expressions().begin(), {.type = "text"});
}

}  // namespace harrow::sql
