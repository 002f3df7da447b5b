// Functions that take dates apart, move them and count between them.
#include <absl/strings/ascii.h>

#include "base/escape.h"
#include "sql/casts.h"
#include "sql/dialect_forms.h"
#include "sql/made_functions.h"
#include "sql/operators.h"

namespace harrow::sql {
namespace {

Term TimeBucket(Program& program, const Terms& arguments) {
  if (arguments[0].type != Type::kDays && arguments[0].type != Type::kSpan) {
    Lack(Code::kInvalid, "time_bucket() takes an INTERVAL of weeks or less, then a timestamp");
  }
  return program.Call("_bucket", {arguments[0].Plain(), arguments[1]});
}

// The unit comes first, and may be in any case. A date stays a date when it is truncated.
Term CallWithUnit(Program& program, std::string_view name, Terms arguments) {
  arguments[0] = program.Call("lower", {arguments[0]});
  try {
    Terms trial(arguments.size(), Term{Type::kClock, Decimal{0}});
    trial[0] = arguments[0];
    if (trial[0].constant) program.Call(name, trial);
  } catch (const Error& unknown_unit) {
    throw Lacking(unknown_unit.code(), unknown_unit.what());
  }
  const Term result = program.Call(name, arguments);
  const bool stays = name == "date_trunc" && arguments[1].type == Type::kDate;
  return stays ? program.Call("_date_of", {result}) : result;
}

MadeFunction WithUnit(std::string_view name, size_t count) {
  return {count, count, [name](Program& program, Terms arguments) {
            return CallWithUnit(program, name, std::move(arguments));
          }};
}

Term PartOf(Program& program, const char* part, const Term& time) {
  return program.Call("date_part", {Term::Constant(part), time});
}

// Hive's, Impala's and MySQL's counts the days from the second to the first.
Term DateDifference(Program& program, const Terms& arguments) {
  if (arguments.size() == 3) return CallWithUnit(program, "date_diff", arguments);
  return program.Call("date_diff", {Term::Constant("day"), arguments[1], arguments[0]});
}

// Given a time of day, Hive drops it and Impala keeps it. So only a date will do.
Term NeedDate(Program& program, std::string_view function, const Term& value) {
  if (IsTime(value.type)) {
    Fail(Code::kInvalid,
         "dialects disagree on whether {}() keeps the time of day; add an INTERVAL, or use "
         "CAST(... AS DATE)",
         function);
  }
  return program.Convert(value, Type::kDate);
}

MadeFunction Moving(std::string_view name, pb::Expression::Op op) {
  return {2, 2, [=](Program& program, const Terms& it) {
            const Term from = IsInterval(it[1].type) ? it[0] : NeedDate(program, name, it[0]);
            return Calculate(program, op, from, it[1]);
          }};
}

// From the last day of a short month, Hive goes to a last day and Impala to the same day.
Term AddMonths(Program& program, const Terms& arguments) {
  const Term from = NeedDate(program, "add_months", arguments[0]);
  const Term to =
      Calculate(program, pb::Expression::ADD, from, IntervalOf(program, arguments[1], "month"));
  const auto is_last = [&](const Term& day) {
    return program.Compare(pb::Expression::EQUAL, day, program.Call("last_day", {day}));
  };
  const Term agreed = program.Logic(
      pb::Expression::OR, {program.Logic(pb::Expression::NOT, {is_last(from)}), is_last(to)});
  return program.Require(
      agreed,
      "dialects disagree on add_months() from the last day of a short month; add "
      "an INTERVAL to keep the day, and take last_day() of that for the last",
      to);
}

Term AddUnits(Program& program, const Terms& arguments) {
  const std::string unit = absl::AsciiStrToLower(ConstantText(arguments[0], "a unit"));
  return Calculate(program, pb::Expression::ADD, arguments[2],
                   IntervalOf(program, arguments[1], unit));
}

// Phoenix's names for units, and the codes of Hive and Impala.
std::string UnitOfCode(std::string_view function, const std::string& code) {
  static const std::map<std::string, std::string> kCodes = {
      {"yyyy", "year"}, {"yyy", "year"},  {"yy", "year"},   {"y", "year"},   {"q", "quarter"},
      {"mm", "month"},  {"mon", "month"}, {"dd", "day"},    {"ddd", "day"},  {"j", "day"},
      {"hh", "hour"},   {"hh12", "hour"}, {"hh24", "hour"}, {"mi", "minute"}};
  std::string lower = absl::AsciiStrToLower(code);
  if (function == "trunc" && lower == "day") {
    Fail(Code::kInvalid,
         "'DAY' is the day in Phoenix, but the start of the week in Impala; write "
         "date_trunc('day', ...) or date_trunc('week', ...)");
  }
  if (kCodes.contains(lower)) return kCodes.at(lower);
  if (!IsIntervalUnit(lower)) {
    Fail(Code::kInvalid, "{}() does not know the unit {}; see date_trunc()", function, Quote(code));
  }
  return lower;
}

}  // namespace

bool NamesTimeUnit(const Term& argument) {
  const auto* text = argument.Holds<std::string>();
  return text != nullptr && !text->empty() && absl::ascii_isalpha((*text)[0]);
}

Term RoundTime(Program& program, std::string_view function, const Terms& arguments) {
  const std::string unit = UnitOfCode(function, *arguments[1].Holds<std::string>());
  Term down = CallWithUnit(program, "date_trunc", {Term::Constant(unit), arguments[0]});
  if (function == "trunc" || function == "floor") return down;
  const Term one = IntervalOf(program, Term::Constant(Decimal{1}), unit);
  const Term up = Calculate(program, pb::Expression::ADD, down, one);
  const auto micros = [&](const Term& time) { return program.Time(time).Plain(); };
  const Term past = BindOperator(program, "-", {micros(arguments[0]), micros(down)});
  const Term to_go = BindOperator(program, "-", {micros(up), micros(arguments[0])});
  const Term stays = function == "ceil"
                         ? BindOperator(program, "=", {past, Term::Constant(Decimal{0})})
                         : BindOperator(program, "<", {past, to_go});
  return program.Case({stays, down, up});
}

MadeFunctions CalendarFunctions() {
  using E = pb::Expression;
  MadeFunctions all = {
      {"time_bucket", {2, 2, TimeBucket}},
      {"date_trunc", WithUnit("date_trunc", 2)},
      {"date_part", WithUnit("date_part", 2)},
      {"date_diff", WithUnit("date_diff", 3)},
      {"timestampdiff", WithUnit("_whole_units", 3)},
      {"datediff", {2, 3, DateDifference}},
      {"date_add", Moving("date_add", E::ADD)},
      {"date_sub", Moving("date_sub", E::SUBTRACT)},
      {"add_months", {2, 2, AddMonths}},
      {"timestampadd", {3, 3, AddUnits}},
      {"weekday",
       {1, 1,
        [](Program& in, const Terms& it) {
          return BindOperator(in, "-", {PartOf(in, "isodow", it[0]), Term::Constant(Decimal{1})});
        }}},
      {std::string(kIntervalCall),
       {2, 2,
        [](Program& in, const Terms& it) {
          return IntervalOf(in, it[0], ConstantText(it[1], "a unit"));
        }}},
  };
  const std::map<std::string, const char*> parts = {
      {"year", "year"},       {"quarter", "quarter"}, {"month", "month"},
      {"weekofyear", "week"}, {"day", "day"},         {"dayofyear", "doy"},
      {"hour", "hour"},       {"minute", "minute"},   {"second", "second"}};
  for (const auto& entry : parts) {
    all[entry.first] = {1, 1, [part = entry.second](Program& in, const Terms& it) {
                          return PartOf(in, part, it[0]);
                        }};
  }
  return all;
}

}  // namespace harrow::sql
