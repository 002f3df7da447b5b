// Failures that can be traced to a place in a statement.
#pragma once

#include <optional>

#include "base/error.h"

namespace harrow::sql {

// Bytes of a statement.
struct SourceSpan {
  size_t start = 0;
  size_t size = 0;
};

// Harrow's own planner lacks what the statement uses, and DuckDB may have it. Any other error is a
// refusal on purpose, and holds in a statement of any size.
class Lacking : public Error {
 public:
  using Error::Error;
};

template <class... Args>
[[noreturn]] void Lack(Code code, fmt::format_string<Args...> format, Args&&... args) {
  throw Lacking(code, fmt::format(format, std::forward<Args>(args)...));
}

class ErrorAt : public Error {
 public:
  ErrorAt(const Error& error, SourceSpan span)
      : Error(error), span_(span), lacking_(dynamic_cast<const Lacking*>(&error) != nullptr) {}
  SourceSpan span() const { return span_; }
  bool lacking() const { return lacking_; }

 private:
  SourceSpan span_;
  bool lacking_;
};

inline bool IsLacking(const Error& error) {
  const auto* placed = dynamic_cast<const ErrorAt*>(&error);
  return placed != nullptr ? placed->lacking() : dynamic_cast<const Lacking*>(&error) != nullptr;
}

// What `work` throws gains the span that `find` then gives, unless it has a closer one.
template <class Find, class Work>
auto Pointing(Find find, Work work) {
  try {
    return work();
  } catch (const ErrorAt&) {
    throw;
  } catch (const Error& error) {
    if (const std::optional<SourceSpan> span = find()) throw ErrorAt(error, *span);
    throw;
  }
}

}  // namespace harrow::sql
