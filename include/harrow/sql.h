// What SQL takes and gives in the C++ API.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harrow/error.h"

namespace harrow {

// A parameter, or a field of a result. Dates and timestamps are text.
class Datum {
 public:
  enum class Kind { kNull, kBoolean, kExact, kReal, kText };

  // NOLINTBEGIN(google-explicit-constructor): parameters are written as {1, "a"}.
  Datum(std::nullptr_t = nullptr) {}
  Datum(std::string text) : Datum(Kind::kText, std::move(text)) {}
  Datum(const char* text) : Datum(std::string(text)) {}
  Datum(std::same_as<bool> auto truth) : Datum(Kind::kBoolean, truth ? "true" : "false") {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool> && !std::same_as<Integer, char>)
  Datum(Integer number) : Datum(Kind::kExact, std::to_string(number)) {}
  Datum(std::floating_point auto number) : kind_(Kind::kReal), text_(32, '\0') {
    char* start = text_.data();
    text_.resize(std::to_chars(start, start + text_.size(), static_cast<double>(number)).ptr -
                 start);
  }
  // NOLINTEND(google-explicit-constructor)

  // As in Datum(Kind::kExact, "12.50").
  Datum(Kind kind, std::string text) : kind_(kind), text_(std::move(text)) {}

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }

  // The bytes of text, or all the digits of a number. Empty for NULL.
  const std::string& text() const { return text_; }

  // These throw kInvalid if the value is not one.
  int64_t integer() const { return Read<int64_t>("a 64-bit integer"); }
  double real() const { return Read<double>("a number"); }
  bool boolean() const {
    if (kind_ != Kind::kBoolean) Refuse("a boolean");
    return text_ == "true";
  }

 private:
  [[noreturn]] void Refuse(const char* wanted) const {
    throw Error(Code::kInvalid, (is_null() ? "NULL" : text_.substr(0, 50)) + " is not " + wanted);
  }

  template <class Number>
  Number Read(const char* wanted) const {
    Number number{};
    const char* end = text_.data() + text_.size();
    const auto read = std::from_chars(text_.data(), end, number);
    if (read.ec != std::errc() || read.ptr != end) Refuse(wanted);
    return number;
  }

  Kind kind_ = Kind::kNull;
  std::string text_;
};

// These two hold the command's options of the same names.
struct ReadSettings {
  enum class Path { kAuto, kBlocks, kCells, kClient };

  Path path = Path::kAuto;
  int parallel = 0;  // Calls in flight. 0: as many as the servers should be given.
  std::optional<std::pair<int64_t, int64_t>> time_range = {};
  uint64_t page_rows = 0;   // 0: pages end only at the servers' own limits.
  uint32_t batch_rows = 0;  // 0: as many as fit.
  bool use_cache = true;
};

struct QueryOptions {
  bool skip_bad_cells = false;
  size_t memory_bytes = size_t{1} << 30;
  bool use_index = true;
  bool dry_run = false;         // A statement that changes rows only counts them.
  bool escape_formulas = true;  // COPY to CSV puts ' before text that a spreadsheet would run.
  bool read_only = false;       // No statement may change a table.
  bool use_files = true;        // If not, a statement can neither read nor write a file.
};

struct Answer {
  std::vector<std::string> columns;
  std::vector<std::vector<Datum>> rows;
  uint64_t bad_cells = 0;
  std::vector<std::string> notes;  // What the command would say, such as a likely slip in a name.
  uint64_t rows_read = 0;
  std::map<std::string, uint64_t> paths;  // How many pages ran as "blocks", "cells" and "client".
  uint64_t rows_cached = 0;               // Those of rows_read that came from the column cache.
};

// Takes the rows in place of an answer, one at a time but perhaps on another thread.
using EachRow = std::function<void(const std::vector<Datum>&)>;

}  // namespace harrow
