#include "postgres/listener.h"

#include <absl/cleanup/cleanup.h>
#include <netdb.h>
#include <netinet/in.h>
#include <re2/re2.h>
#include <sys/socket.h>

#include "base/error.h"
#include "base/escape.h"

namespace harrow::postgres {
namespace {

bool IsLoopback(const sockaddr* address) {
  if (address->sa_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr) >>
             IN_CLASSA_NSHIFT ==
         IN_LOOPBACKNET;
}

}  // namespace

File Listen(const std::string& address, bool has_tls, std::string& bound) {
  std::string host;
  uint16_t port = 0;
  if (!RE2::FullMatch(address, R"((\[.+\]|[^:]+):(\d+))", &host, &port)) {
    Fail(Code::kUsage, "--listen takes HOST:PORT, such as 127.0.0.1:5432, not {}", Quote(address));
  }
  const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int problem =
          getaddrinfo(bare.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    Fail(Code::kInvalid, "cannot listen on {}: {}", Escape(address), gai_strerror(problem));
  }
  const absl::Cleanup release = [&] { freeaddrinfo(found); };
  if (!has_tls && !IsLoopback(found->ai_addr)) {
    Fail(Code::kUsage, "other machines can reach {}, so it needs --tls-cert and --tls-key",
         Escape(address));
  }
  File listener(socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), address);
  const int on = 1;
  setsockopt(listener.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener.descriptor(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(listener.descriptor(), SOMAXCONN) != 0 ||
      getsockname(listener.descriptor(), found->ai_addr, &found->ai_addrlen) != 0) {
    FailSystem("listen on", address);
  }
  // Both families have the port in the same place.
  bound = fmt::format("{}:{}", host,
                      ntohs(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_port));
  return listener;
}

}  // namespace harrow::postgres
