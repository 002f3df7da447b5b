// What a client sends, in version 3.0 of PostgreSQL's protocol. All of it is untrusted.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace harrow::postgres {

// What lets another connection cancel a session's statement.
struct CancelKey {
  uint32_t session = 0;
  uint32_t secret = 0;
};

struct Startup {
  int minor_version = 0;
  std::map<std::string, std::string> parameters;
};
struct AskTls {};
struct AskGss {};

// A connection's first message.
using Greeting = std::variant<Startup, AskTls, AskGss, CancelKey>;

// Which values are binary. With no code none is, and one code stands for all.
struct Formats {
  std::vector<bool> binary;

  bool IsBinary(size_t i) const { return !binary.empty() && binary[binary.size() == 1 ? 0 : i]; }
  void CheckFits(size_t count) const;
};

struct Query {
  std::string script;
};
struct Parse {
  std::string name;
  std::string sql;
  std::vector<uint32_t> types;
};
struct Bind {
  std::string portal;
  std::string statement;
  Formats formats;
  std::vector<std::optional<std::string>> values;
  Formats result_formats;
};
struct Target {
  bool is_portal = false;  // Or else a prepared statement.
  std::string name;
};
struct Describe : Target {};
struct Close : Target {};
struct Execute {
  std::string portal;
  uint64_t max_rows = UINT64_MAX;
};
struct Sync {};
struct Flush {};
struct Terminate {};

using Request = std::variant<Query, Parse, Bind, Describe, Close, Execute, Sync, Flush, Terminate>;

// Each takes what follows the length, and throws a Failure unless all of that is well formed.
Greeting ReadGreeting(std::string_view body);
Request ReadRequest(char type, std::string_view body);
std::string ReadSaslStart(std::string_view body);  // Gives SCRAM's first message.

}  // namespace harrow::postgres
