#include "base/calendar.h"
#include "base/escape.h"
#include "functions/each.h"

namespace harrow::functions {
namespace {

namespace chrono = std::chrono;

// A span of the calendar: some months, or else some microseconds.
struct TimeUnit {
  Text name;
  int months;
  int64_t size;
  int64_t origin = 0;
};

constexpr int64_t kMonday = -3 * kDay;

const TimeUnit& UnitNamed(Text name) {
  static constexpr auto kUnits = std::to_array<TimeUnit>({{"day", 0, kDay},
                                                          {"hour", 0, kHour},
                                                          {"month", 1, 0},
                                                          {"year", 12, 0},
                                                          {"quarter", 3, 0},
                                                          {"week", 0, 7 * kDay, kMonday},
                                                          {"minute", 0, kMinute},
                                                          {"second", 0, kSecond},
                                                          {"millisecond", 0, 1000}});
  const auto found = std::ranges::find(kUnits, name, &TimeUnit::name);
  if (found == kUnits.end()) {
    Fail(Code::kInvalid,
         "{} is not year, quarter, month, week, day, hour, minute, second or millisecond",
         Quote(name));
  }
  return *found;
}

int64_t InCalendar(Int128 time) {
  if (time < kFirstTime || time > kLastTime) {
    Fail(Code::kInvalid, "a time falls outside the years 1 to 9999");
  }
  return static_cast<int64_t>(time);
}

int64_t MonthNumber(int64_t time) {
  const chrono::year_month_day day = DayOf(time);
  return int{day.year()} * 12 + static_cast<int>(unsigned{day.month()}) - 1;
}

chrono::year_month MonthNumbered(int64_t number) {
  const auto held = static_cast<int>(std::clamp<int64_t>(number, 0, 12 * 10'000));
  return chrono::year(held / 12) / (held % 12 + 1);
}

// Counts whole units from a fixed start.
int64_t UnitNumber(const TimeUnit& unit, int64_t time) {
  return unit.months > 0 ? MonthNumber(time) / unit.months
                         : FloorDivide(time - unit.origin, unit.size);
}

int64_t Truncate(Text name, int64_t time) {
  const TimeUnit& unit = UnitNamed(name);
  const int64_t number = UnitNumber(unit, time);
  return unit.months > 0 ? StartOf(MonthNumbered(number * unit.months) / 1)
                         : number * unit.size + unit.origin;
}

int64_t Difference(Text name, int64_t from, int64_t to) {
  const TimeUnit& unit = UnitNamed(name);
  return UnitNumber(unit, to) - UnitNumber(unit, from);
}

int64_t Part(Text name, int64_t time) {
  const int64_t days = FloorDivide(time, kDay);
  const int64_t in_day = time - days * kDay;
  if (name == "hour") return in_day / kHour;
  if (name == "minute") return in_day / kMinute % 60;
  if (name == "second") return in_day / kSecond % 60;
  if (name == "epoch") return FloorDivide(time, kSecond);
  const chrono::year_month_day day = DayOf(time);
  if (name == "year") return int{day.year()};
  if (name == "month") return unsigned{day.month()};
  if (name == "day") return unsigned{day.day()};
  if (name == "quarter") return (unsigned{day.month()} + 2) / 3;
  if (name == "doy") return days - StartOf(day.year() / 1 / 1) / kDay + 1;
  const int64_t weekday = chrono::weekday(day).iso_encoding();
  if (name == "isodow") return weekday;
  if (name == "dow") return weekday % 7;
  // An ISO week belongs to the year of its Thursday.
  const int64_t thursday = time + (4 - weekday) * kDay;
  if (name == "isoyear") return Part("year", thursday);
  if (name == "week") return (Part("doy", thursday) + 6) / 7;
  Fail(Code::kInvalid,
       "{} is not year, quarter, month, week, day, hour, minute, second, dow, isodow, doy, isoyear "
       "or epoch",
       Quote(name));
}

// A day that the new month lacks becomes its last.
int64_t AddMonths(int64_t time, int64_t months) {
  const chrono::year_month_day day = DayOf(time);
  const chrono::year_month month = MonthNumbered(MonthNumber(time) + months);
  const chrono::day last = (month / chrono::last).day();
  return InCalendar(StartOf(month / std::min(day.day(), last)) + (time - StartOf(day)));
}

// How many whole units fit between two times, which is negative if `to` is the earlier.
int64_t WholeUnits(Text name, int64_t from, int64_t to) {
  if (name == "microsecond") return to - from;
  const TimeUnit& unit = UnitNamed(name);
  if (unit.months == 0) return (to - from) / unit.size;
  if (to < from) return -WholeUnits(name, to, from);
  const bool short_of_one = to - Truncate("month", to) < from - Truncate("month", from);
  return (MonthNumber(to) - MonthNumber(from) - (short_of_one ? 1 : 0)) / unit.months;
}

int64_t LastDay(int64_t time) { return StartOf(MonthNumbered(MonthNumber(time)) / chrono::last); }

// Whole between like days or last days. Otherwise each month has 31 days, as in Hive and Impala.
double MonthsBetween(int64_t to, int64_t from) {
  const auto months = static_cast<double>(MonthNumber(to) - MonthNumber(from));
  const auto is_last = [](int64_t time) { return time >= LastDay(time); };
  if (DayOf(to).day() == DayOf(from).day() || (is_last(to) && is_last(from))) return months;
  const int64_t rest = (to - Truncate("month", to)) - (from - Truncate("month", from));
  return std::round((months + static_cast<double>(rest) / (31 * kDay)) * 1e8) / 1e8;
}

// The format has been checked if it is a constant, but a column may hold one too.
struct PrintWithFormat {
  std::string checked = "%F";

  std::string operator()(int64_t time, Text format) {
    if (format != checked) CheckTimeFormat(checked = format, FormatUse::kPrint);
    return FormatTimeAs(time, format);
  }
};

int64_t Midnight(int64_t time) { return FloorDivide(time, kDay) * kDay; }

Maybe<int64_t> MakeDate(Call& call, int64_t year, int64_t month, int64_t day) {
  const std::string text = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  if (const Maybe<int64_t> date = ParseDate(text)) return date;
  return call.Bad(fmt::format("gives {}, which is not a date", text));
}

template <int kDigits>
Maybe<Decimal> FromEpoch(Call& call, Decimal count) {
  const Int128 unit = PowerOfTen(kDigits);
  const auto [whole, fraction] = count.Split();
  if (whole < kFirstTime / unit || whole > kLastTime / unit) {
    return call.Bad(kDigits == 6 ? "is not a time in seconds; try from_epoch_ms()"
                                 : "is not a time in milliseconds; try from_reversed_ms()");
  }
  return Decimal{whole * unit + fraction / PowerOfTen(Decimal::kMaxDigits - kDigits)};
}

int64_t Bucket(int64_t size, int64_t time) {
  if (size <= 0) Fail(Code::kInvalid, "the interval of time_bucket() must be above zero");
  // A Monday, as other databases have it.
  constexpr int64_t kOrigin = 10'959 * kDay;
  return InCalendar(FloorDivide(time - kOrigin, size) * size + kOrigin);
}

}  // namespace

std::vector<Function> TimeFunctions() {
  return {
      {"from_epoch_seconds", {kExact}, kInstant, Each(FromEpoch<6>)},
      {"from_epoch_ms", {kExact}, kInstant, Each(FromEpoch<3>)},
      {"from_reversed_ms", {kExact}, kInstant, Each([](Call& call, Decimal reversed) {
         const Maybe<Decimal> time = FromEpoch<3>(call, Decimal{INT64_MAX} - reversed);
         return time ? time : call.Bad("is not a reversed time in milliseconds");
       })},
      {"epoch_seconds", {kAnyTime}, kExact, Each([](int64_t time) {
         return FloorDivide(time, kSecond);
       })},
      {"epoch_ms", {kAnyTime}, kExact, Each([](int64_t time) { return FloorDivide(time, 1000); })},
      {"date_trunc", {kText, kAnyTime}, kAnyTime, Each(Truncate)},
      {"date_part", {kText, kAnyTime}, kExact, Each(Part)},
      {"date_diff", {kText, kAnyTime, kAnyTime}, kExact, Each(Difference)},
      {"make_date", {kExact, kExact, kExact}, kDate, Each(MakeDate)},
      {"strftime", {kAnyTime, kText}, kText, Each(PrintWithFormat())},
      {"months_between", {kAnyTime, kAnyTime}, kReal, Each(MonthsBetween)},
      {"last_day", {kAnyTime}, kDate, Each([](int64_t time) { return Midnight(LastDay(time)); })},
      {"_whole_units", {kText, kAnyTime, kAnyTime}, kExact, Each(WholeUnits)},
      {"_bucket", {kExact, kAnyTime}, kAnyTime, Each(Bucket)},
      {"_date_of", {kAnyTime}, kDate, Each(Midnight)},
      {"_date_text", {kDate}, kText, Each(FormatDate)},
      {"_time_text", {kAnyTime}, kText, Each(FormatTime)},
      {"_add_months", {kAnyTime, kExact}, kAnyTime, Each(AddMonths)},
      {"_add_time", {kAnyTime, kExact}, kAnyTime, Each([](int64_t time, Decimal span) {
         return InCalendar((Decimal{time} + span.Rounded()).units);
       })},
  };
}

}  // namespace harrow::functions
