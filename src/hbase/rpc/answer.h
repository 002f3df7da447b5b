// What HBase sends back, and what its exceptions mean to Harrow.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace harrow::hbase {

struct Answer {
  std::unique_ptr<std::string> frame;  // The two below point into it.
  std::string_view message = {};
  std::string_view cells = {};  // In the form Encoding::kCellBlock.
};

// An exception from a server. Its code says whether to try again.
class RemoteError : public Error {
 public:
  // `trace` is Java's stack trace, or just a message.
  RemoteError(std::string_view class_name, std::string_view trace, bool do_not_retry);

  // Takes a class's name without its package.
  bool Is(std::string_view name) const;

 private:
  std::string_view name_;  // Static, or empty if the class is not a known one.
};

// Runs `work`. Returns false, rather than throw, if it fails with the named exception.
template <class Work>
bool Tolerate(std::string_view exception, Work work) {
  try {
    work();
    return true;
  } catch (const RemoteError& error) {
    if (!error.Is(exception)) throw;
    return false;
  }
}

// Parses a frame, less its size: a delimited header, a delimited message, and cells. Throws
// RemoteError, or kUnavailable if the frame is not an answer to this call.
Answer ParseAnswer(std::string frame, uint32_t call_id);

// What a coprocessor has returned, inside the message that answers ExecService. It can be large,
// and protobuf's parser would copy it.
std::string_view EndpointResult(std::string_view message);

}  // namespace harrow::hbase
