#include "postgres/failure.h"

#include <re2/re2.h>

#include <map>

#include "base/escape.h"
#include "sql/source_span.h"

namespace harrow::postgres {
namespace {

// Harrow has one code for a wrong statement and for wrong data. Drivers tell those apart.
const char* StateOfInvalid(const Error& error) {
  static const RE2 kUnknownColumn(R"(there is no column|(?i:column .*not found)|has no family)");
  const std::string_view message = error.what();
  if (message.starts_with("syntax error")) return state::kSyntaxError;
  if (message.find("than --memory") != std::string_view::npos) return "53200";
  if (message.find("the limit") != std::string_view::npos) return state::kProgramLimitExceeded;
  if (RE2::PartialMatch(message, kUnknownColumn)) return "42703";
  return dynamic_cast<const sql::ErrorAt*>(&error) != nullptr ? "42000" : "22000";
}

}  // namespace

Failure FailureOf(const std::exception& error) {
  static const std::map<Code, const char*> kStates = {
      {Code::kUsage, "42000"},
      {Code::kNotFound, "42P01"},
      {Code::kUnsupported, state::kFeatureNotSupported},
      {Code::kCorrupt, "XX001"},
      {Code::kIo, "58030"},
      {Code::kDenied, "42501"},
      {Code::kTimeout, state::kQueryCanceled},
      {Code::kBusy, "53000"},
      {Code::kPaused, "55000"},
      {Code::kPlugin, "38000"},
      {Code::kReplaced, "40001"},
      {Code::kUnfinished, "55000"}};
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return *failure;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return {"53200", "out of memory"};
  const auto* own = dynamic_cast<const Error*>(&error);
  if (own == nullptr) return {"XX000", Escape(error.what())};
  if (own->code() == Code::kInvalid) return {StateOfInvalid(*own), own->what()};
  const auto found = kStates.find(own->code());
  return {found != kStates.end() ? found->second : "58000", own->what()};
}

}  // namespace harrow::postgres
