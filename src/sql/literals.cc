#include "sql/literals.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <re2/re2.h>

#include <set>

#include "base/escape.h"

namespace harrow::sql {
namespace {

Value ParseNumber(const std::string& text) {
  if (const auto exact = Decimal::Parse(text)) return *exact;
  const auto real = ParseDouble(text);
  if (!real || text.find_first_of("eE") == std::string::npos) {
    Fail(Code::kInvalid, "{} is not a number of up to {} digits; if it is a name, write \"{}\"",
         Quote(text), Decimal::kMaxDigits, Escape(text.substr(0, 50)));
  }
  return *real;
}

const RE2& LocalTimePattern() {
  static const RE2 kPattern(R"((\d{4}-\d\d-\d\d)([ T]\d\d:[\d:.]+)? ?([-+]\d\d[\d:]*))");
  return kPattern;
}

}  // namespace

bool IsLocalTime(std::string_view text) { return RE2::FullMatch(text, LocalTimePattern()); }

std::string LocalTimeAs(const std::string& text, Type type) {
  std::string date;
  std::string clock;
  std::string offset;
  if (!RE2::FullMatch(text, LocalTimePattern(), &date, &clock, &offset)) return text;
  return type != Type::kInstant ? date + clock : date + (clock.empty() ? " 00:00" : clock) + offset;
}

Syntax NumberLiteral(const std::string& text) {
  if (uint64_t bits = 0;
      absl::StartsWithIgnoreCase(text, "0x") && absl::SimpleHexAtoi(text, &bits)) {
    return {.literal = Decimal{bits}, .spelling = Syntax::Spelling::kHex};
  }
  return {.literal = ParseNumber(text)};
}

Syntax::Spelling SpellingOf(const Token& token) {
  if (token.source[0] == '\\') return Syntax::Spelling::kLocalTime;
  if (absl::ascii_tolower(token.source[0]) == 'x') return Syntax::Spelling::kHex;
  return token.HasTwoReadings() ? Syntax::Spelling::kTwoReadings : Syntax::Spelling::kPlain;
}

std::map<size_t, Value> MatchParameters(const std::vector<Token>& tokens,
                                        const std::vector<Value>& parameters) {
  std::map<size_t, Value> values;
  std::set<size_t> used;
  std::set<bool> styles;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != Token::Kind::kParameter) continue;
    size_t number = values.size() + 1;
    styles.insert(tokens[i].value == "?");
    if (styles.size() > 1) Fail(Code::kInvalid, "parameters are all ? or all $1, $2 and so on");
    const bool numbered = tokens[i].value == "?" || absl::SimpleAtoi(tokens[i].value, &number);
    if (!numbered || number < 1 || number > parameters.size()) {
      Fail(Code::kInvalid, "the parameter {} has no value", Quote(tokens[i].source));
    }
    values[i] = parameters[number - 1];
    used.insert(number);
  }
  if (used.size() != parameters.size()) {
    Fail(Code::kInvalid, "{} parameters are given, but the statement uses {}", parameters.size(),
         used.size());
  }
  return values;
}

Syntax ReadClock(Syntax call) {
  Syntax now{Syntax::Kind::kFunction, "now"};
  if (call.name == "sysdate") return now;
  if (call.name == "utc_timestamp") return {Syntax::Kind::kCast, "timestamp", {now}};
  if (Among(call.name, {"curdate", "utc_date"})) return {Syntax::Kind::kCast, "date", {now}};
  if (call.name == "unix_timestamp") call.arguments = {now};
  return call;
}

void RefusePadding() { Fail(Code::kUnsupported, "CAST to CHAR, which pads, is not supported"); }

}  // namespace harrow::sql
