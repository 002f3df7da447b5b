#include "postgres/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include "base/escape.h"
#include "postgres/failure.h"

namespace harrow::postgres {
namespace {

constexpr const char* kDuration = R"((\d{1,9}) *(ms|s|min|h|d)?)";
constexpr const char* kTruth = "on|off|true|false|yes|no|1|0";
constexpr const char* kIsolation = "read (un)?committed";

struct Known {
  std::string name;
  std::string value;
  const char* takes = nullptr;  // A pattern of the values that SET accepts.
  bool keeps = false;           // Those all mean what it already is, so it stays as it is.
  bool reported = false;
};

const std::vector<Known>& AllKnown() {
  static const std::vector<Known> kKnown = {
      {"application_name", "", ".*", false, true},
      {"backend_pid", "0"},
      {"bytea_output", "hex", "hex", true},
      {"client_encoding", "UTF8", "utf-?8|unicode|sql_ascii", true, true},
      {"client_min_messages", "notice", R"(\w+)"},
      {"DateStyle", "ISO, MDY", "iso(, *[dmy]{3})?", true, true},
      {"default_transaction_isolation", "read committed", kIsolation, true},
      {"default_transaction_read_only", "off", kTruth, false, true},
      {"extra_float_digits", "1", R"(-?\d+)"},
      {"idle_in_transaction_session_timeout", "0", kDuration},
      {"in_hot_standby", "off", nullptr, true, true},
      {"integer_datetimes", "on", nullptr, true, true},
      {"IntervalStyle", "postgres", R"(\w+)", false, true},
      {"is_superuser", "off", nullptr, true, true},
      {"jit", "off", kTruth},
      {"lc_collate", "C"},
      {"lc_ctype", "C"},
      {"lock_timeout", "0", kDuration},
      {"max_identifier_length", "255"},
      {"max_index_keys", "32"},
      {"search_path", "default", R"x(("?(default|public|pg_catalog|\$user)"?,? *)*)x", true},
      {"server_encoding", "UTF8", nullptr, true, true},
      {"server_version", "15.0 (Harrow " HARROW_VERSION ")", nullptr, true, true},
      {"server_version_num", "150000"},
      {"session_authorization", kUser, kUser, true, true},
      {"standard_conforming_strings", "on", "on|true", true, true},
      {"statement_timeout", "0", kDuration},
      {"TimeZone", "UTC", "(etc/)?(utc|gmt|uct|z|zulu)|[-+]?0+(:00)?", true, true},
      {"transaction_isolation", "read committed", kIsolation, true},
      {"transaction_read_only", "off", kTruth},
  };
  return kKnown;
}

const Known& KnownAs(const std::string& name) {
  const auto found = std::ranges::find_if(
      AllKnown(), [&](const Known& it) { return absl::EqualsIgnoreCase(it.name, name); });
  if (found == AllKnown().end()) {
    Refuse(state::kUndefinedObject, "there is no setting {}", Quote(name));
  }
  return *found;
}

}  // namespace

Settings::Settings(uint32_t session) {
  for (const Known& known : AllKnown()) values_[known.name] = known.value;
  values_["backend_pid"] = std::to_string(session);
  defaults_ = values_;
}

void Settings::Start(const std::map<std::string, std::string>& parameters) {
  static const RE2 kOption(R"(\s*(?:-c\s*|--)([\w.]+)=((?:\\.|\S)*)\s*)");
  for (const auto& [name, value] : parameters) {
    // Some drivers send their machine's zone unasked. They are told that it is UTC here.
    const bool ignored = name == "user" || name == "database" || name.starts_with("_pq_.") ||
                         absl::EqualsIgnoreCase(name, "TimeZone");
    if (!ignored && name != "options") Set(name, value);
    re2::StringPiece options(value);
    for (std::string option, given; name == "options" && !options.empty(); Set(option, given)) {
      if (!RE2::Consume(&options, kOption, &option, &given)) {
        Refuse(state::kSyntaxError, "options are written -c NAME=VALUE, not {}", Quote(value));
      }
      RE2::GlobalReplace(&given, R"(\\(.))", R"(\1)");
    }
  }
  defaults_ = values_;
}

void Settings::Set(const std::string& name, const std::optional<std::string>& value) {
  constexpr size_t kMaxBytes = 1000;
  const Known& known = KnownAs(name);
  if (!value) {
    values_[known.name] = defaults_[known.name];
    return;
  }
  const std::string lower = absl::AsciiStrToLower(*value);
  if (known.takes == nullptr || lower.size() > kMaxBytes || !RE2::FullMatch(lower, known.takes)) {
    Refuse(known.keeps ? state::kFeatureNotSupported : state::kInvalidParameterValue,
           "{} cannot be {} here; it is {}", known.name, Quote(*value), Quote(values_[known.name]));
  }
  if (known.keeps) return;
  const bool on = RE2::FullMatch(lower, "on|true|yes|1");
  values_[known.name] = known.takes != kTruth ? *value : on ? "on" : "off";
}

const std::pair<const std::string, std::string>& Settings::Find(const std::string& name) const {
  return *values_.find(KnownAs(name).name);
}

std::map<std::string, std::string> Settings::TakeReports() {
  std::map<std::string, std::string> reports;
  for (const Known& known : AllKnown()) {
    const std::string& value = values_[known.name];
    if (!known.reported || (reported_.contains(known.name) && reported_[known.name] == value)) {
      continue;
    }
    reports[known.name] = reported_[known.name] = value;
  }
  return reports;
}

std::chrono::milliseconds Settings::statement_timeout() const {
  static const RE2 kPattern(kDuration);
  static const std::map<std::string, int64_t> kUnits = {
      {"", 1}, {"ms", 1}, {"s", 1000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}};
  int64_t count = 0;
  std::string unit;
  RE2::FullMatch(absl::AsciiStrToLower(values_.at("statement_timeout")), kPattern, &count, &unit);
  return std::chrono::milliseconds(count * kUnits.at(unit));
}

}  // namespace harrow::postgres
