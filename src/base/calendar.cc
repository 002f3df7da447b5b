#include "base/calendar.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/compile.h>

#include <array>

#include "base/bytes.h"
#include "base/error.h"
#include "base/escape.h"

namespace harrow {
namespace {

std::optional<int64_t> IfInCalendar(int64_t time) {
  if (time < kFirstTime || time > kLastTime) return {};
  return time;
}

// Takes fields off the front of some text, and remembers whether any was wrong.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  bool Take(std::string_view any_of) {
    const bool found = !rest_.empty() && any_of.find(rest_[0]) != std::string_view::npos;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void Need(std::string_view any_of) { good_ &= Take(any_of); }
  bool AtDigit() const { return !rest_.empty() && absl::ascii_isdigit(rest_[0]); }

  int Number(int digits, int largest) {
    int number = 0;
    for (; digits > 0 && AtDigit(); --digits, rest_.remove_prefix(1)) {
      number = 10 * number + (rest_[0] - '0');
    }
    good_ &= digits == 0 && number <= largest;
    return number;
  }

  int64_t Date() {
    const int year = Number(4, 9999);
    Need("-");
    const int month = Number(2, 12);
    Need("-");
    const auto day = std::chrono::year(year) / month / Number(2, 31);
    good_ &= day.ok();
    return StartOf(day);
  }

  int64_t Offset() {
    if (rest_.size() > 1) Take(" ");
    if (rest_ == "Z" || rest_ == "UTC") rest_ = {};
    const bool ahead = Take("+");
    if (!ahead && !Take("-")) return 0;
    int64_t offset = Number(2, 23) * kHour;
    if (Take(":") || AtDigit()) offset += Number(2, 59) * kMinute;
    return ahead ? offset : -offset;
  }

  std::string_view rest() const { return rest_; }

  std::optional<int64_t> IfAllRead(int64_t time) const {
    return good_ && rest_.empty() ? IfInCalendar(time) : std::nullopt;
  }

 private:
  std::string_view rest_;
  bool good_ = true;
};

// Abseil's own %Y takes every digit that follows, and its own name for a fraction is unusual.
std::string AbseilFormat(std::string_view format) {
  return absl::StrReplaceAll({format.data(), format.size()},
                             {{"%%", "%%"}, {"%Y", "%E4Y"}, {"%f", "%E6f"}});
}

}  // namespace

std::chrono::year_month_day DayOf(int64_t time) {
  return std::chrono::sys_days(std::chrono::days(FloorDivide(time, kDay)));
}

int64_t StartOf(std::chrono::year_month_day day) {
  return std::chrono::sys_days(day).time_since_epoch().count() * kDay;
}

// Queries parse a date in every row, so this checks all the digits at once, and counts days itself.
std::optional<int64_t> ParseDate(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return {};
  const uint64_t digits =
      (LoadNative<uint32_t>(text.data()) | uint64_t{LoadNative<uint16_t>(&text[5])} << 32 |
       uint64_t{LoadNative<uint16_t>(&text[8])} << 48) ^
      0x3030303030303030;
  if ((((digits + 0x7676767676767676) | digits) & 0x8080808080808080) != 0) return {};
  const uint64_t pairs = digits * 10 + (digits >> 8);
  const uint32_t century = pairs & 0xFF;
  const uint32_t in_century = pairs >> 16 & 0xFF;
  const uint32_t month = pairs >> 32 & 0xFF;
  const uint32_t day = pairs >> 48 & 0xFF;
  const uint32_t years_before = century * 100 + in_century - 1;
  if (years_before == UINT32_MAX || month - 1 >= 12) return {};
  // By whether it is a leap year.
  static constexpr std::array<std::array<uint16_t, 13>, 2> kDaysBefore = {
      {{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365},
       {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366}}};
  const auto& before = kDaysBefore[(in_century == 0 ? century : in_century) % 4 == 0 ? 1 : 0];
  const uint32_t in_year = before[month - 1] + day - 1;
  if (day == 0 || in_year >= before[month]) return {};
  const uint32_t leap_days = years_before / 4 - years_before / 100 + years_before / 400;
  return kFirstTime + int64_t{years_before * 365 + leap_days + in_year} * kDay;
}

std::optional<IsoTime> ParseIsoTime(std::string_view text) {
  TimeText in(text);
  IsoTime parsed{in.Date(), {}, true};
  if (in.Take(" T")) {
    parsed.time += in.Number(2, 23) * kHour;
    in.Need(":");
    parsed.time += in.Number(2, 59) * kMinute;
    if (in.Take(":")) {
      parsed.time += in.Number(2, 59) * kSecond;
      for (int64_t unit = in.Take(".") ? kSecond : -1; unit >= 0 && in.AtDigit();) {
        const int digit = in.Number(1, 9);
        parsed.time += digit * (unit /= 10);
        parsed.whole &= unit > 0 || digit == 0;
      }
    }
    parsed.zone = in.rest();
    parsed.time -= in.Offset();
  }
  return in.IfAllRead(parsed.time) ? std::optional(parsed) : std::nullopt;
}

std::string FormatDate(int64_t time) {
  const std::chrono::year_month_day day = DayOf(time);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}"), int{day.year()}, unsigned{day.month()},
                     unsigned{day.day()});
}

std::string FormatTime(int64_t time) {
  const int64_t in_day = time - FloorDivide(time, kDay) * kDay;
  std::string text = fmt::format("{} {:02}:{:02}:{:02}.{:06}", FormatDate(time), in_day / kHour,
                                 in_day / kMinute % 60, in_day / kSecond % 60, in_day % kSecond);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::optional<int64_t> ParseTimeAs(std::string_view text, std::string_view format) {
  absl::Time parsed;
  if (text.find('\0') != std::string_view::npos ||
      !absl::ParseTime(AbseilFormat(format), {text.data(), text.size()}, &parsed, nullptr)) {
    return {};
  }
  return IfInCalendar(absl::ToUnixMicros(parsed));
}

std::string FormatTimeAs(int64_t time, std::string_view format) {
  return absl::FormatTime(AbseilFormat(format), absl::FromUnixMicros(time), absl::UTCTimeZone());
}

std::string FormatCodes(std::string_view format) {
  std::string codes;
  for (size_t at = 0; (at = format.find('%', at)) != std::string_view::npos; ++at) {
    at = format.find_first_not_of("-_^#*EO0123456789", at + 1);
    if (at == std::string_view::npos) return codes + '?';
    codes += format[at];
  }
  return codes;
}

void CheckTimeFormat(std::string_view format, FormatUse use) {
  // The parser would read others, such as %j and %Z, and then take no account of them.
  constexpr std::string_view kParsed = "%aAbBcdDefFhHIklmMnprRsStTxXyYz";
  constexpr std::string_view kOnlyPrinted = "CgGjPuUVwWZ";
  const std::string codes = FormatCodes(format);
  if (codes.empty()) {
    Fail(Code::kInvalid, "the format {} has no code of strftime; write one such as '%Y-%m-%d'",
         Quote(format));
  }
  for (const char code : codes) {
    const bool printed = kOnlyPrinted.find(code) != std::string_view::npos;
    if (kParsed.find(code) != std::string_view::npos || (printed && use == FormatUse::kPrint)) {
      continue;
    }
    Fail(Code::kInvalid, "the format {} has %{}, which {}", Quote(format), Escape({&code, 1}),
         printed ? "can only be printed" : "is no code of strftime; minutes are %M");
  }
}

}  // namespace harrow
