// Failures that can be traced to a place in a statement.
#pragma once

#include <optional>

#include "base/error.h"

namespace harrow::sql {

// Bytes of a statement.
struct Spot {
  size_t start = 0;
  size_t size = 0;
};

class ErrorAt : public Error {
 public:
  ErrorAt(const Error& error, Spot spot) : Error(error), spot_(spot) {}
  Spot spot() const { return spot_; }

 private:
  Spot spot_;
};

// What `work` throws gains the spot that `find` then gives, unless it has a closer one.
template <class Find, class Work>
auto Pointing(Find find, Work work) {
  try {
    return work();
  } catch (const ErrorAt&) {
    throw;
  } catch (const Error& error) {
    if (const std::optional<Spot> spot = find()) throw ErrorAt(error, *spot);
    throw;
  }
}

}  // namespace harrow::sql
