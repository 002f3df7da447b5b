#include "sql/possible_values.h"

#include <map>

#include "base/calendar.h"
#include "base/value.h"
#include "sql/stored_ranges.h"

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

class Analysis {
 public:
  Analysis(const pb::Query& query, uint32_t subject, const Declared& part)
      : query_(query), subject_(subject), part_(part), is_text_(HoldsText(part)) {}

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
    if (call.function() == "_declared") return ByDay(call.arguments(0));  // It changes no value.
    const bool truncates =
        call.function() == "date_trunc" && At(call.arguments(0)).op() == Expression::CONSTANT &&
        ValuesOf(At(call.arguments(0))) == std::vector<ValueView>{std::string_view("day")};
    const bool keeps_day = truncates || call.function() == "_date_of";
    return keeps_day && ByDay(*call.arguments().rbegin()) ? std::optional(true) : std::nullopt;
  }

  std::optional<KeyRanges> Test(const Expression& test, bool outcome) const {
    if (test.function() == "_compare_quoted") return QuotedDate(test, outcome);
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
        AddTexts(ValueToText(value), is, ranges);
      } else if (!AddAround(value, *by_day, is, ranges)) {
        return {};
      }
    }
    return list && !outcome ? Complement(Unite(std::move(ranges))) : Unite(std::move(ranges));
  }

  bool AddAround(const ValueView& value, bool by_day, Comparison is,
                 std::vector<KeyRange>& ranges) const {
    if (!std::holds_alternative<Decimal>(value)) return false;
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

  std::string TextOf(const Expression& call, int argument) const {
    ByteReader in(At(call.arguments(argument)).values());
    return ValueToText(ReadValue(in), "");
  }

  // A quoted number narrows nothing, since any row could turn out to be ambiguous.
  std::optional<KeyRanges> QuotedDate(const Expression& call, bool outcome) const {
    if (!is_text_ || call.arguments(0) != subject_ || !ParseTime(TextOf(call, 1))) return {};
    std::vector<KeyRange> ranges;
    AddWrittenDates(TextOf(call, 1), TextOf(call, 2).starts_with('<') == outcome, ranges);
    return Unite(std::move(ranges));
  }

  std::optional<KeyRanges> Prefix(const Expression& call) const {
    const bool like = call.function() == "_like";
    if (!is_text_ || (!like && call.function() != "starts_with") || call.arguments(0) != subject_ ||
        At(call.arguments(1)).op() != Expression::CONSTANT) {
      return {};
    }
    const std::string pattern = TextOf(call, 1);
    const size_t size = like ? pattern.find_first_of("%_" + TextOf(call, 2)) : pattern.size();
    return KeyRanges{KeyRange::Prefix(pattern.substr(0, size))};
  }

  const pb::Query& query_;
  uint32_t subject_;
  const Declared& part_;
  bool is_text_;
  std::map<std::pair<uint32_t, bool>, KeyRanges> known_;
};

}  // namespace

KeyRanges PossiblePart(const pb::Query& query, uint32_t expression, const Declared& part) {
  if (!query.has_filter() || !HasStoredRanges(part)) return {KeyRange{}};
  return FinishRanges(part, Analysis(query, expression, part).Where(query.filter(), true));
}

KeyRanges PossibleInput(const pb::Query& query, uint32_t input) {
  const auto found = std::ranges::find_if(query.expressions(), [&](const Expression& it) {
    return it.op() == Expression::INPUT && it.input() == input;
  });
  return PossiblePart(query, found - query.expressions().begin(), {.type = "text"});
}

}  // namespace harrow::sql
