// Numbers and dates as people write them, such as 1.234,5 and 31/01/2024.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harrow::load {

struct Notation {
  char decimal_mark = 0;         // For numbers, whose digits may be grouped in threes.
  std::string date_format = {};  // Or for dates.

  // Gives the field as a clean file has it, or false if it is not in this notation.
  bool Respell(std::string_view field, std::string& clean) const;

  // The option of `load` that asks for it.
  std::string Option() const;

  bool operator==(const Notation&) const = default;
};

// Finds the notations that all the fields of a column are in.
class NotationWatch {
 public:
  struct Reading {
    Notation notation;
    std::string example = {};  // The first field that it changes, if there is one.
    std::string clean = {};
    uint64_t line = 0;
  };

  // With none given for numbers or for dates, it tries the common ones.
  NotationWatch(char decimal_mark, const std::string& date_format);

  void See(std::string_view field, uint64_t line);
  const std::vector<Reading>& readings() const { return readings_; }
  bool any_comma() const { return any_comma_; }

  // The last reading that changed a field but then failed, with the field that it failed on.
  const std::optional<Reading>& lapse() const { return lapse_; }

 private:
  std::vector<Reading> readings_;
  std::optional<Reading> lapse_;
  bool any_comma_ = false;
  std::string clean_;
};

}  // namespace harrow::load
