// The bytes of one client's connection.
#pragma once

#include <memory>
#include <string>

#include "base/retry.h"

struct ssl_ctx_st;
struct ssl_st;

namespace harrow::postgres {

// Nothing more can pass: the client has gone, or has not kept up.
struct Hangup {};

// It has sent nothing in time, but may still be listening.
struct Silence : Hangup {};

// The server's certificate and key, from PEM files.
class Tls {
 public:
  Tls(const std::string& certificate, const std::string& key);

 private:
  friend class Link;

  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

// Each method throws Hangup, at the latest once its deadline has passed.
class Link {
 public:
  // It borrows the socket, which must not block.
  explicit Link(int socket) : socket_(socket) {}

  void StartTls(const Tls& tls, const Deadline& deadline);
  bool has_tls() const { return tls_ != nullptr; }

  // It reads nothing ahead, so no plain bytes can pass for ones that came after a TLS handshake.
  std::string Receive(size_t size, const Deadline& deadline);
  void Send(std::string_view bytes, const Deadline& deadline);

 private:
  // Takes what a read or a write has returned, and gives the bytes that moved. If none did, it
  // waits until the call can be made again.
  size_t Settle(ssize_t result, int16_t event, const Deadline& deadline) const;

  int socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_{nullptr, nullptr};
};

}  // namespace harrow::postgres
