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

class ErrorAt : public Error {
 public:
  ErrorAt(const Error& error, SourceSpan span) : Error(error), span_(span) {}
  SourceSpan span() const { return span_; }

 private:
  SourceSpan span_;
};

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
