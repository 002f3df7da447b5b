// Functions that turn times into text, numbers or other zones, and back.
#include "base/calendar.h"
#include "functions/zones.h"
#include "sql/casts.h"
#include "sql/made_functions.h"
#include "sql/time_patterns.h"

namespace harrow::sql {
namespace {

Term ZoneOf(const Term& name) {
  return Term::Constant(functions::LoadZone(ConstantText(name, "a time zone")));
}

// Text with an offset names an instant, which is no time of a zone's clock.
Term ClockTime(Program& program, const Term& value) {
  return program.Time(value.type == Type::kText ? program.Call("_check_no_offset", {value})
                                                : value);
}

Term AtTimeZone(Program& program, const Terms& arguments) {
  const Term& value = arguments[1];
  const auto* text = value.Holds<std::string>();
  const std::optional<IsoTime> written = text != nullptr ? ParseIsoTime(*text) : std::nullopt;
  const bool instant = value.type == Type::kInstant || (written && !written->zone.empty());
  return program.Call(instant ? "_to_clock" : "_from_clock",
                      {instant ? value : ClockTime(program, value), ZoneOf(arguments[0])});
}

// From the clocks of one zone to those of another.
Term ConvertZone(Program& program, const Term& value, const Term& from, const Term& to) {
  const Term zone = ZoneOf(from);
  const bool from_utc = zone.constant == ZoneOf(Term::Constant("UTC")).constant;
  if (value.type == Type::kInstant && !from_utc) {
    Fail(Code::kInvalid,
         "a timestamptz is an instant, and not the time of a clock in that zone; write it AT TIME "
         "ZONE the zone that you want");
  }
  const Term instant =
      from_utc ? value : program.Call("_from_clock", {ClockTime(program, value), zone});
  return program.Call("_to_clock", {instant, ZoneOf(to)});
}

Term PrintTime(Program& program, const Term& time, const Term& format) {
  if (const auto* text = format.Holds<std::string>()) CheckTimeFormat(*text, FormatUse::kPrint);
  return program.Call("strftime", {time, format}).As(Type::kText);
}

// A format with an offset gives an instant.
Term ReadTime(Program& program, const Term& text, const Term& format) {
  const auto* constant = format.Holds<std::string>();
  if (constant != nullptr) CheckTimeFormat(*constant, FormatUse::kParse);
  const bool offset = constant != nullptr && FormatCodes(*constant).find('z') != std::string::npos;
  return program.Call("strptime", {text, format}).As(offset ? Type::kInstant : Type::kClock);
}

Term FormatOf(const Term& pattern, Pattern style, FormatUse use) {
  return Term::Constant(TranslatePattern(ConstantText(pattern, "a pattern"), style, use));
}

MadeFunction Printing(Pattern style) {
  return {2, 2, [style](Program& program, const Terms& it) {
            return PrintTime(program, it[0], FormatOf(it[1], style, FormatUse::kPrint));
          }};
}

// Text, its pattern, and perhaps the zone of its clock.
Term ReadWithPattern(Program& program, const Terms& arguments, Pattern style, bool may_be_date) {
  const Term format = FormatOf(arguments[1], style, FormatUse::kParse);
  Term time = ReadTime(program, arguments[0], format);
  if (arguments.size() == 3) {
    return time.type == Type::kInstant ? time : AtTimeZone(program, {arguments[2], time});
  }
  const bool timed =
      FormatCodes(*format.Holds<std::string>()).find_first_of("HIMST") != std::string::npos;
  return may_be_date && !timed ? program.Call("_date_of", {time}) : time;
}

Term ToDate(Program& program, const Terms& arguments) {
  if (arguments.size() == 1) return BindCast(program, "date", arguments);
  return ReadWithPattern(program, arguments, Pattern::kJava, true);
}

// Impala's takes seconds too.
Term ToTimestamp(Program& program, const Terms& arguments) {
  if (arguments.size() > 1) return ReadWithPattern(program, arguments, Pattern::kJava, false);
  const bool number = arguments[0].type == Type::kExact;
  return number ? program.Call("from_epoch_seconds", arguments) : program.Time(arguments[0]);
}

Term UnixTimestamp(Program& program, const Terms& arguments) {
  // Hive passes over the pattern if it is given a time already.
  const bool parses = arguments.size() == 2 && !IsDated(arguments[0].type);
  return program.Call(
      "epoch_seconds",
      {parses ? ReadWithPattern(program, arguments, Pattern::kJava, false) : arguments[0]});
}

Term FromUnixTime(Program& program, const Terms& arguments) {
  const Term seconds = arguments[0].type == Type::kReal
                           ? BindCast(program, "numeric", {arguments[0]})
                           : arguments[0];
  Term time = program.Call("from_epoch_seconds", {seconds}).As(Type::kClock);
  if (arguments.size() == 1) return time;
  return PrintTime(program, time, FormatOf(arguments[1], Pattern::kJavaOrMySql, FormatUse::kPrint));
}

}  // namespace

MadeFunctions ClockFunctions() {
  const Term utc = Term::Constant("UTC");
  return {
      {"timezone", {2, 2, AtTimeZone}},
      {"convert_tz",
       {3, 3, [](Program& in, const Terms& it) { return ConvertZone(in, it[0], it[1], it[2]); }}},
      {"from_utc_timestamp",
       {2, 2, [utc](Program& in, const Terms& it) { return ConvertZone(in, it[0], utc, it[1]); }}},
      {"to_utc_timestamp",
       {2, 2, [utc](Program& in, const Terms& it) { return ConvertZone(in, it[0], it[1], utc); }}},
      {"strftime",
       {2, 2, [](Program& in, const Terms& it) { return PrintTime(in, it[0], it[1]); }}},
      {"strptime", {2, 2, [](Program& in, const Terms& it) { return ReadTime(in, it[0], it[1]); }}},
      {"date_format", Printing(Pattern::kJavaOrMySql)},
      {"to_char", Printing(Pattern::kJava)},
      {"dayname",
       {1, 1,
        [](Program& in, const Terms& it) { return PrintTime(in, it[0], Term::Constant("%A")); }}},
      {"monthname",
       {1, 1,
        [](Program& in, const Terms& it) { return PrintTime(in, it[0], Term::Constant("%B")); }}},
      {"str_to_date",
       {2, 2,
        [](Program& in, const Terms& it) {
          return ReadWithPattern(in, it, Pattern::kMySql, true);
        }}},
      {"to_date", {1, 3, ToDate}},
      {"to_timestamp", {1, 3, ToTimestamp}},
      {"unix_timestamp", {1, 2, UnixTimestamp}},
      {"from_unixtime", {1, 2, FromUnixTime}},
  };
}

}  // namespace harrow::sql
