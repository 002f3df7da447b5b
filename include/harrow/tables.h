// What tables, cells and files are described with in the C++ API.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace harrow {

// Row keys from `start` up to, but not including, `stop`. An empty `stop` has no end.
struct Range {
  std::string start = {};
  std::string stop = {};

  static Range Row(const std::string& row) { return {row, row + '\0'}; }
};

struct TableOptions {
  std::vector<std::string> splits = {};
  int versions = 1;
  std::optional<std::chrono::seconds> ttl = {};
};

// A put or a delete. Times are in ms; none is the time of the write.
struct Edit {
  std::string row;
  std::string column;  // family:qualifier. A delete also takes a family, or nothing for the row.
  std::optional<std::string> value;  // None: deletes all versions up to the time.
  std::optional<int64_t> timestamp = {};

  static Edit Put(const std::string& row, const std::string& column, const std::string& value) {
    return {row, column, value};
  }
  static Edit Delete(const std::string& row, const std::string& column = {}) {
    return {row, column, std::nullopt};
  }
};

// The cells that Count() and Purge() take.
struct CellChoice {
  std::vector<std::string> columns = {};  // Each is family or family:qualifier. None: whole rows.
  Range range = {};
  std::string where = {};  // An SQL condition.
};

// Each field is the option of `harrow load` that has its name.
struct FileOptions {
  enum class Mode { kNew, kAppend, kReplace };
  enum class Totals { kRefuse, kSkip, kKeep };

  Mode mode = Mode::kNew;
  std::string encoding = {};
  std::optional<char> separator = {};
  uint64_t header_line = 0;
  std::vector<std::string> nulls = {};
  std::vector<std::string> columns = {};
  std::string quoting = {};
  Totals totals = Totals::kRefuse;
  bool escaped = false;
  bool raw_formulas = false;
};

struct RowLayout {
  std::vector<std::string> key = {};
  std::string family = {};
  std::map<std::string, std::string> types = {};
  std::map<std::string, std::string> binary = {};
  std::optional<char> decimal_mark = {};
  std::string date_format = {};
};

struct EdgeLayout {
  std::string from;
  std::string to;
  std::optional<std::string> label = {};
  std::optional<std::string> value = {};
  bool both_ways = false;
};

struct Loaded {
  uint64_t count = 0;
  std::vector<std::string> notes;  // What was assumed, or looks wrong.
};

struct AttachOptions {
  std::string jar = {};  // Empty: the servers' class path.
  bool aggregate_service = false;
  bool dry_run = false;
};

struct CopyOptions {
  std::string name = {};  // Empty: the same.
  std::string jar = {};
  bool attach = true;
  bool replace = false;
};

struct IndexCounts {
  uint64_t entries = 0;
  uint64_t stale = 0;    // Entries that no visible cell needs. They cost only time.
  uint64_t missing = 0;  // Any is a fault, which RebuildIndex() mends.
  std::string first_missed_row = {};
};

}  // namespace harrow
