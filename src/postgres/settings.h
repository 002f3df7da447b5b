// One session's settings, as SET and SHOW know them.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

namespace harrow::postgres {

inline constexpr const char* kUser = "harrow";
inline constexpr const char* kDatabase = "harrow";

// A value that would change answers, and that Harrow would not obey, is refused.
class Settings {
 public:
  explicit Settings(uint32_t session = 0);

  // What a client sends as it connects. These become what RESET goes back to.
  void Start(const std::map<std::string, std::string>& parameters);

  // No value stands for the default.
  void Set(const std::string& name, const std::optional<std::string>& value);
  void ResetAll() { values_ = defaults_; }
  void TakeValues(const Settings& other) { values_ = other.values_; }

  // Its name as PostgreSQL spells it, and its value.
  const std::pair<const std::string, std::string>& Find(const std::string& name) const;
  const std::map<std::string, std::string>& all() const { return values_; }

  // Those that a client must be told of, and has not been since they last changed.
  std::map<std::string, std::string> TakeReports();

  std::chrono::milliseconds statement_timeout() const;  // Zero if there is none.
  bool read_only() const { return values_.at("default_transaction_read_only") == "on"; }

 private:
  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> defaults_;
  std::map<std::string, std::string> reported_;
};

}  // namespace harrow::postgres
