#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "hbase/rpc/login.h"
#include "hbase/rpc/socket.h"
#include "hbase/rpc/ticket.h"

struct sasl_conn;

namespace harrow::hbase {

// One connection's Kerberos session, through Cyrus SASL.
class Sasl {
 public:
  // Cyrus takes no larger token, and a server wraps each answer as one.
  static constexpr uint32_t kMaxTokenBytes = 0xFFFFFF;

  // Proves each side to the other, on a socket that has sent its preamble. Throws kDenied if the
  // user has no ticket, or the server is not `principal`.
  Sasl(const Socket& socket, const Login& login, const std::string& principal, Deadline deadline);

  // Whether all later bytes must go through the two below.
  bool wraps() const { return wraps_; }

  void Send(const Socket& socket, std::string_view bytes, Deadline deadline) const;
  // The bytes of the next token. They last until the next call.
  std::string_view Receive(const Socket& socket, Deadline deadline) const;

 private:
  struct Dispose {
    void operator()(sasl_conn* session) const;
  };

  void Open(const std::string& principal, Protection least);
  std::string Detail() const;

  Ticket ticket_;
  std::unique_ptr<sasl_conn, Dispose> session_;
  bool wraps_ = false;
};

}  // namespace harrow::hbase
