#include "postgres/constants.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "postgres/types.h"

namespace harrow::postgres {
namespace {

// Harrow may read \xNN in a plain string as a byte. Drivers quote their users' text that way, so
// here it is text, unless it is cast to bytea.
std::optional<std::string> StandardString(const std::vector<sql::Token>& tokens, size_t at) {
  const sql::Token& token = tokens[at];
  if (token.value.find('\\') == std::string::npos) return {};
  const auto word = [&](size_t i) { return i < tokens.size() ? tokens[i].Word() : ""; };
  const bool bytea = word(at - 1) == "bytea" ||
                     (sql::Among(word(at + 1), {"::", "as"}) && word(at + 2) == "bytea");
  if (bytea && !sql::Among(token.source.substr(0, 1), {"x", "X"})) {
    return fmt::format(" x'{}'", absl::BytesToHexString(ReadBytea(token.value)));
  }
  if (!token.HasTwoReadings()) return {};
  return fmt::format(" E'{}'", absl::StrReplaceAll(token.value, {{"\\", "\\\\"}, {"'", "''"}}));
}

// A driver that puts parameters into the text may quote them all.
std::optional<std::string> QuotedCount(const std::vector<sql::Token>& tokens, size_t at) {
  const sql::Token& token = tokens[at];
  const bool count = at > 0 && sql::Among(tokens[at - 1].Word(), {"limit", "offset"}) &&
                     token.source.starts_with('\'') && RE2::FullMatch(token.value, R"(\d+)");
  return count ? std::optional(" " + token.value + " ") : std::nullopt;
}

// The function whose second argument starts there, if there is one.
std::string FunctionBefore(const std::vector<sql::Token>& tokens, size_t at) {
  if (at == 0 || !tokens[at - 1].Is(",")) return "";
  for (int depth = 0; --at > 0;) {
    depth += static_cast<int>(tokens[at].Is(")")) - static_cast<int>(tokens[at].Is("("));
    if (depth < 0) return tokens[at - 1].Word();
  }
  return "";
}

// Harrow takes Java's patterns. One that is all of PostgreSQL's codes either means the same there
// or is refused.
std::optional<std::string> TimePattern(const std::vector<sql::Token>& tokens, size_t at) {
  static const RE2 kPattern(R"x((?:YYYY|MM|DD|HH24|HH12|MI|SS|MS|US|Mon|Dy|"T"|[-/:., ])+)x");
  if (!RE2::FullMatch(tokens[at].value, kPattern) ||
      RE2::PartialMatch(tokens[at].value, "DDD|MMM|SSS") ||
      !sql::Among(FunctionBefore(tokens, at), {"to_char", "to_date", "to_timestamp"})) {
    return {};
  }
  // A code that stays is listed too, so that no other is found across two.
  return fmt::format(" '{}'", absl::StrReplaceAll(tokens[at].value, {{"YYYY", "yyyy"},
                                                                     {"MM", "MM"},
                                                                     {"DD", "dd"},
                                                                     {"HH24", "HH"},
                                                                     {"HH12", "hh"},
                                                                     {"MI", "mm"},
                                                                     {"SS", "ss"},
                                                                     {"MS", "SSS"},
                                                                     {"US", "SSSSSS"},
                                                                     {"Mon", "MMM"},
                                                                     {"Dy", "EEE"},
                                                                     {"\"T\"", "''T''"}}));
}

}  // namespace

std::optional<std::string> RespellConstant(const std::vector<sql::Token>& tokens, size_t at) {
  if (tokens[at].kind != sql::Token::Kind::kString) return {};
  for (const auto respell : {StandardString, QuotedCount, TimePattern}) {
    if (auto spelling = respell(tokens, at)) return spelling;
  }
  return {};
}

}  // namespace harrow::postgres
