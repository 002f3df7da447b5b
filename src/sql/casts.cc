#include "sql/casts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "base/calendar.h"
#include "base/escape.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

const auto& IntervalUnits() {
  static const std::map<std::string, std::pair<Type, int64_t>> kUnits = {
      {"year", {Type::kMonths, 12}},        {"quarter", {Type::kMonths, 3}},
      {"month", {Type::kMonths, 1}},        {"week", {Type::kDays, 7 * kDay}},
      {"day", {Type::kDays, kDay}},         {"hour", {Type::kSpan, kHour}},
      {"minute", {Type::kSpan, kMinute}},   {"second", {Type::kSpan, kSecond}},
      {"millisecond", {Type::kSpan, 1000}}, {"microsecond", {Type::kSpan, 1}}};
  return kUnits;
}

Term ParseInterval(const Term& value) {
  const auto* text = value.Holds<std::string>();
  std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(text != nullptr ? *text : ""), ' ', absl::SkipEmpty());
  if (words.size() == 2 && words[1].ends_with('s')) words[1].pop_back();
  const auto count = words.size() == 2 ? Decimal::Parse(words[0]) : std::nullopt;
  if (!count || !IsIntervalUnit(words[1])) {
    Lack(Code::kInvalid,
         "an interval is one constant number and its unit, as in INTERVAL '3 days'");
  }
  const auto [type, size] = IntervalUnits().at(words[1]);
  return {type == Type::kDays && count->scale > 0 ? Type::kSpan : type, *count * Decimal{size}};
}

Term AsText(Program& program, const Term& value) {
  Term text = program.Text(value).As(Type::kText);
  text.origin.in_key = value.origin.in_key;
  return text;
}

Term CastToExact(Program& program, const Term& value) {
  const bool narrows = value.type == Type::kReal || value.type == Type::kBoolean;
  return narrows ? program.Call("_exact", {value}) : program.Convert(value, Type::kExact);
}

}  // namespace

bool IsIntervalUnit(const std::string& word) { return IntervalUnits().contains(word); }

Term IntervalOf(Program& program, const Term& count, const std::string& unit) {
  if (!IsIntervalUnit(unit)) Fail(Code::kInvalid, "{} is not a unit of time", Quote(unit));
  const auto [type, size] = IntervalUnits().at(unit);
  Term exact = program.Convert(count, Type::kExact);
  if (type == Type::kDays) exact = program.Call("_integer", {exact});
  return program.Apply(pb::Expression::MULTIPLY, type, {exact, Term::Constant(Decimal{size})});
}

Term BindCast(Program& program, std::string_view type, const Terms& arguments) {
  const Term& value = arguments[0];
  if (Among(type, {"numeric", "decimal"}) && arguments.size() <= 3) {
    Terms sized = arguments;
    sized[0] = CastToExact(program, value);
    if (sized.size() == 2) sized.push_back(Term::Constant(Decimal{0}));
    return sized.size() == 1 ? sized[0] : program.Call("_fit", sized);
  }
  if (type == "varchar" && arguments.size() == 2) {
    return AsText(program, program.Call("left", arguments));
  }
  if (arguments.size() > 1) {
    Lack(Code::kUnsupported, "{} with a size is not supported", Escape(type));
  }
  if (Among(type, {"text", "varchar", "string"})) return AsText(program, value);
  if (Among(type, {"bytes", "bytea", "blob", "binary", "varbinary"})) {
    Term bytes = AsText(program, value);
    bytes.origin.bytes = true;
    return bytes;
  }
  if (Among(type, {"double", "float", "float4", "float8", "real"})) {
    return program.Convert(value, Type::kReal);
  }
  if (Among(type, {"int", "integer", "bigint", "smallint", "tinyint", "int2", "int4", "int8",
                   "signed", "unsigned"})) {
    const Term rounded = value.type == Type::kReal ? program.Call("round", {value}) : value;
    Term whole = program.Call("round", {CastToExact(program, rounded)});
    if (type != "unsigned") return whole;
    return program.Require(
        program.Compare(pb::Expression::LESS_OR_EQUAL, Term::Constant(Decimal{0}), whole),
        "a negative number is not UNSIGNED", whole);
  }
  if (Among(type, {"boolean", "bool"})) {
    if (value.type != Type::kExact && value.type != Type::kReal) {
      return program.Convert(value, Type::kBoolean);
    }
    const Term zero = program.Compare(pb::Expression::EQUAL, value, Term::Constant(Decimal{0}));
    return program.Logic(pb::Expression::NOT, {zero});
  }
  if (type == "date") return value.type == Type::kDate ? value : program.Call("_date_of", {value});
  if (Among(type, {"timestamp", "datetime"})) return program.Convert(value, Type::kClock);
  if (type == "timestamptz") return program.Convert(value, Type::kInstant);
  if (type == "interval") return ParseInterval(value);
  Lack(Code::kUnsupported, "CAST to {} is not supported",
       Escape(absl::AsciiStrToUpper(std::string(type))));
}

}  // namespace harrow::sql
