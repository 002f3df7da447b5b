// Errors as PostgreSQL's clients get them.
#pragma once

#include <optional>
#include <string>

#include "base/error.h"

namespace harrow::postgres {

// SQLSTATE codes, by the names that PostgreSQL's manual gives them.
namespace state {
inline constexpr const char* kWarning = "01000";
inline constexpr const char* kProtocolViolation = "08P01";
inline constexpr const char* kFeatureNotSupported = "0A000";
inline constexpr const char* kCharacterNotInRepertoire = "22021";
inline constexpr const char* kInvalidParameterValue = "22023";
inline constexpr const char* kInvalidTextRepresentation = "22P02";
inline constexpr const char* kInvalidBinaryRepresentation = "22P03";
inline constexpr const char* kActiveTransaction = "25001";
inline constexpr const char* kReadOnlyTransaction = "25006";
inline constexpr const char* kNoActiveTransaction = "25P01";
inline constexpr const char* kInFailedTransaction = "25P02";
inline constexpr const char* kInvalidStatementName = "26000";
inline constexpr const char* kInvalidAuthorization = "28000";
inline constexpr const char* kInvalidPassword = "28P01";
inline constexpr const char* kInvalidCursorName = "34000";
inline constexpr const char* kInvalidCatalogName = "3D000";
inline constexpr const char* kSyntaxError = "42601";
inline constexpr const char* kUndefinedObject = "42704";
inline constexpr const char* kDuplicateCursor = "42P03";
inline constexpr const char* kDuplicateStatement = "42P05";
inline constexpr const char* kIndeterminateDatatype = "42P18";
inline constexpr const char* kTooManyConnections = "53300";
inline constexpr const char* kProgramLimitExceeded = "54000";
inline constexpr const char* kQueryCanceled = "57014";
inline constexpr const char* kIdleSessionTimeout = "57P05";
}  // namespace state

class Failure : public Error {
 public:
  Failure(const char* state, const std::string& message)
      : Error(Code::kInvalid, message), state(state) {}

  const char* state;
  std::optional<size_t> position = {};  // In the statement: in characters, from 1.
  bool stale_plan = false;              // A driver should prepare the statement again.
};

template <class... Args>
[[noreturn]] void Refuse(const char* state, fmt::format_string<Args...> format, Args&&... args) {
  throw Failure(state, fmt::format(format, std::forward<Args>(args)...));
}

// Any exception, with the SQLSTATE that fits it best.
Failure FailureOf(const std::exception& error);

}  // namespace harrow::postgres
