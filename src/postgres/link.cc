#include "postgres/link.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/escape.h"
#include "postgres/openssl.h"

namespace harrow::postgres {
namespace {

constexpr size_t kPieceBytes = 1 << 16;

[[noreturn]] void FailTls(const std::string& file, std::string_view wanted) {
  const auto code = HARROW_OPENSSL(ERR_get_error)();
  const char* reason = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code))
                                              : HARROW_OPENSSL(ERR_reason_error_string)(code);
  Fail(Code::kInvalid, "{} is not {}: {}", Escape(file), wanted,
       reason != nullptr ? reason : "it cannot be read");
}

}  // namespace

Tls::Tls(const std::string& certificate, const std::string& key)
    : context_(HARROW_OPENSSL(SSL_CTX_new)(HARROW_OPENSSL(TLS_server_method)()),
               &HARROW_OPENSSL(SSL_CTX_free)) {
  SSL_CTX* context = context_.get();
  HARROW_OPENSSL(SSL_CTX_ctrl)(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, nullptr);
  HARROW_OPENSSL(SSL_CTX_set_options)(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  if (HARROW_OPENSSL(SSL_CTX_use_certificate_chain_file)(context, certificate.c_str()) != 1) {
    FailTls(certificate, "a certificate in PEM");
  }
  if (HARROW_OPENSSL(SSL_CTX_use_PrivateKey_file)(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      HARROW_OPENSSL(SSL_CTX_check_private_key)(context) != 1) {
    FailTls(key, "that certificate's key in PEM");
  }
}

size_t Link::Settle(ssize_t result, int16_t event, const Deadline& deadline) const {
  if (result > 0) return result;
  if (tls_) {
    const int problem = HARROW_OPENSSL(SSL_get_error)(tls_.get(), static_cast<int>(result));
    if (problem != SSL_ERROR_WANT_READ && problem != SSL_ERROR_WANT_WRITE) throw Hangup();
    event = problem == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
  } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
    throw Hangup();
  }
  if (deadline.passed()) {
    if (event == POLLIN) throw Silence();
    throw Hangup();
  }
  pollfd waiting{socket_, event, 0};
  poll(&waiting, 1, static_cast<int>(deadline.Left(std::chrono::minutes(1)).count()));
  return 0;
}

void Link::StartTls(const Tls& tls, const Deadline& deadline) {
  tls_ = {HARROW_OPENSSL(SSL_new)(tls.context_.get()), &HARROW_OPENSSL(SSL_free)};
  if (!tls_ || HARROW_OPENSSL(SSL_set_fd)(tls_.get(), socket_) != 1) throw Hangup();
  while (Settle(HARROW_OPENSSL(SSL_accept)(tls_.get()), POLLIN, deadline) == 0) continue;
}

std::string Link::Receive(size_t size, const Deadline& deadline) {
  // It grows as bytes come, so a length that is only claimed costs nothing.
  std::string bytes;
  for (size_t done = 0; done < size;) {
    const size_t piece = std::min(size - done, kPieceBytes);
    bytes.resize(done + piece);
    done +=
        Settle(tls_ ? HARROW_OPENSSL(SSL_read)(tls_.get(), &bytes[done], static_cast<int>(piece))
                    : recv(socket_, &bytes[done], piece, 0),
               POLLIN, deadline);
  }
  return bytes;
}

void Link::Send(std::string_view bytes, const Deadline& deadline) {
  while (!bytes.empty()) {
    const size_t piece = std::min(bytes.size(), kPieceBytes);
    bytes.remove_prefix(
        Settle(tls_ ? HARROW_OPENSSL(SSL_write)(tls_.get(), bytes.data(), static_cast<int>(piece))
                    : send(socket_, bytes.data(), piece, MSG_NOSIGNAL),
               POLLOUT, deadline));
  }
}

}  // namespace harrow::postgres
