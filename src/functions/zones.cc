#include "functions/zones.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <re2/re2.h>

#include <filesystem>
#include <map>
#include <ranges>

#include "base/calendar.h"
#include "base/environment.h"
#include "base/escape.h"
#include "functions/each.h"

namespace harrow::functions {
namespace {

// A zone is a series of these, in order. Each is two i64s.
struct ZoneSpell {
  int64_t start;
  int64_t offset;
};

constexpr int64_t kZonesEnd = 120'530 * kDay;  // The year 2300.

// The offset of the last spell that `has_begun`.
int64_t OffsetAt(Text zone, int64_t time, auto has_begun) {
  if (time >= kZonesEnd) Fail(Code::kInvalid, "time zones are known only until the year 2300");
  const auto spell = [&](size_t at) {
    const auto loaded = LoadNative<ZoneSpell>(zone.data() + at * sizeof(ZoneSpell));
    return ZoneSpell{std::clamp(loaded.start, kFirstTime - kDay, kZonesEnd),
                     std::clamp(loaded.offset, -kDay, kDay)};
  };
  const auto positions = std::views::iota(size_t{0}, zone.size() / sizeof(ZoneSpell));
  const size_t begun =
      std::ranges::partition_point(positions, has_begun, spell) - positions.begin();
  return begun == 0 ? 0 : spell(begun - 1).offset;
}

int64_t ToClock(int64_t instant, Text zone) {
  return instant + OffsetAt(zone, instant, [&](ZoneSpell it) { return it.start <= instant; });
}

// As in PostgreSQL, a skipped time takes the earlier offset and a repeated one the later.
int64_t FromClock(int64_t clock, Text zone) {
  return clock - OffsetAt(zone, clock, [&](ZoneSpell it) { return it.start + it.offset <= clock; });
}

// +08:00, GMT+8 or UTC-0530. Each is east of Greenwich, as in Java and MySQL.
Maybe<absl::TimeZone> FixedZone(Text name) {
  static const RE2 kOffset(R"((?i:GMT|UTC?)?([+-])(\d\d?)(?::?([0-5]\d))?)");
  std::string sign;
  int hours = 0;
  std::string minutes;
  if (!RE2::FullMatch(name, kOffset, &sign, &hours, &minutes) || hours > 18) return {};
  const int seconds = 60 * (60 * hours + std::stoi("0" + minutes));
  return absl::FixedTimeZone(sign == "-" ? -seconds : seconds);
}

// The name as the database spells it, since case does not count in Impala or MySQL.
std::string StoredZoneName(Text name) {
  std::filesystem::path found;
  const std::filesystem::path root = Variable("TZDIR").value_or("/usr/share/zoneinfo");
  for (const absl::string_view part : absl::StrSplit(std::string(name), '/')) {
    std::string spelled(part);
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(root / found, unreadable)) {
      const std::string stored = entry.path().filename();
      if (absl::EqualsIgnoreCase(stored, part)) spelled = stored;
    }
    found /= spelled;
  }
  return found;
}

absl::TimeZone FindZone(Text name) {
  // Those of Java's short names that mean one zone the world over.
  static const std::map<std::string, Text> kShortNames = {
      {"Z", "UTC"}, {"PST", "America/Los_Angeles"}, {"JST", "Asia/Tokyo"}};
  if (const Maybe<absl::TimeZone> fixed = FixedZone(name)) return *fixed;
  const auto known = kShortNames.find(absl::AsciiStrToUpper(std::string(name)));
  // Abseil would take a path too, or the name of this machine's own zone.
  static const RE2 kName(R"([A-Za-z][\w+-]*(/[\w+-]+)*)");
  const std::string stored = RE2::FullMatch(name, kName)
                                 ? StoredZoneName(known != kShortNames.end() ? known->second : name)
                                 : "";
  absl::TimeZone zone;
  if (stored.empty() || !absl::ascii_isupper(stored[0]) || !absl::LoadTimeZone(stored, &zone)) {
    Fail(Code::kInvalid, "{} is not a time zone such as 'Europe/Paris', '+08:00' or 'UTC'{}",
         Quote(name), name.size() == 3 ? "; a short name such as CST stands for several" : "");
  }
  return zone;
}

}  // namespace

std::string LoadZone(std::string_view name) {
  const absl::TimeZone zone = FindZone(name);
  std::string spells;
  for (absl::Time at = absl::FromUnixMicros(kFirstTime - kDay);
       absl::ToUnixMicros(at) < kZonesEnd;) {
    spells.resize(spells.size() + sizeof(ZoneSpell));
    StoreNative(&spells[spells.size() - sizeof(ZoneSpell)],
                ZoneSpell{absl::ToUnixMicros(at), zone.At(at).offset * kSecond});
    absl::TimeZone::CivilTransition change;
    if (!zone.NextTransition(at, &change)) break;
    at = absl::FromCivil(change.from, absl::UTCTimeZone()) - absl::Seconds(zone.At(at).offset);
  }
  return spells;
}

std::vector<Function> ZoneFunctions() {
  return {{"_to_clock", {kInstant, kBytes}, kClock, Each(ToClock)},
          {"_from_clock", {kClock, kBytes}, kInstant, Each(FromClock)}};
}

}  // namespace harrow::functions
