#pragma once

#include <string>
#include <string_view>

#include "base/file.h"
#include "base/retry.h"

namespace harrow::hbase {

// The host of host:port.
std::string HostOf(const std::string& address);

// The bytes, after their size as an i32.
std::string Sized(std::string_view bytes);

// A TCP connection on which nothing waits past a deadline. Every failure is kUnavailable.
class Socket {
 public:
  // `address` is host:port.
  Socket(const std::string& address, Deadline deadline);

  void Send(std::string_view bytes, Deadline deadline) const;
  std::string Receive(size_t size, Deadline deadline) const;

  const std::string& address() const { return file_.name(); }

  // Whether an idle connection has been closed by the other side.
  bool Closed() const;

 private:
  File file_;
};

}  // namespace harrow::hbase
