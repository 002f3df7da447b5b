#include "postgres/server.h"

#include <absl/cleanup/cleanup.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <thread>

#include "postgres/listener.h"
#include "postgres/login.h"
#include "postgres/session.h"

namespace harrow::postgres {
namespace {

// With these, a client whose machine has vanished is noticed within two minutes.
void TuneSocket(int socket) {
  const auto set = [&](int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 6);
}

}  // namespace

struct Server::Connection {
  Connection(int descriptor, uint32_t id)
      : socket(descriptor, "a client"), key{id, LoadNative<uint32_t>(RandomBytes(4).data())} {}

  void End() {
    shutdown(socket.descriptor(), SHUT_RDWR);
    interrupter.Abandon();
    watched = false;
  }

  File socket;
  CancelKey key;
  Interrupter interrupter;
  bool watched = true;  // For a hang-up, by Run().
  std::atomic<bool> logged_in = false;
  std::atomic<bool> done = false;
  std::jthread thread;
};

Server::Server(ServerOptions options, const std::shared_ptr<api::State>& client)
    : options_(std::move(options)),
      client_(client->Fork()),
      verifier_(std::exchange(options_.password, {})),
      tls_(options_.tls_certificate.empty()
               ? std::nullopt
               : std::make_optional<Tls>(options_.tls_certificate, options_.tls_key)),
      listener_(Listen(options_.listen, tls_.has_value(), address_)) {
  client_->defaults.use_files = false;
  client_->defaults.read_only = !options_.allow_writes;
}

Server::~Server() {
  for (Connection& connection : connections_) connection.End();
  for (Connection& connection : connections_) connection.thread = {};
}

void Server::Run(const std::atomic<bool>& stop) {
  constexpr int kIntervalMs = 100;
  while (!stop) {
    std::vector<pollfd> waiting = {{listener_.descriptor(), POLLIN, 0}};
    for (const Connection& it : connections_) {
      waiting.push_back({it.watched ? it.socket.descriptor() : -1, POLLRDHUP, 0});
    }
    poll(waiting.data(), waiting.size(), kIntervalMs);
    // A session that is at work would not itself see that its client has gone.
    for (size_t i = 1; Connection & connection : connections_) {
      if (waiting[i++].revents == 0) continue;
      connection.interrupter.Abandon();
      connection.watched = false;
    }
    {
      const std::lock_guard lock(mutex_);
      connections_.remove_if([](const Connection& it) { return it.done.load(); });
    }
    if (waiting[0].revents != 0) Accept();
  }
}

void Server::Accept() {
  // Past this many that have not logged in, the oldest makes room. So they cannot keep others out.
  constexpr size_t kMaxStrangers = 128;
  const int socket =
      accept4(listener_.descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (socket < 0) return std::this_thread::sleep_for(std::chrono::milliseconds(10));
  TuneSocket(socket);
  const auto is_stranger = [](const Connection& it) { return it.watched && !it.logged_in; };
  if (std::cmp_greater_equal(std::ranges::count_if(connections_, is_stranger), kMaxStrangers)) {
    const auto oldest = std::ranges::find_if(connections_, is_stranger);
    if (oldest != connections_.end()) oldest->End();
  }
  const std::lock_guard lock(mutex_);
  Connection& connection = connections_.emplace_back(socket, ++last_id_);
  try {
    connection.thread = std::jthread([this, &connection] {
      try {
        Converse(connection);
      } catch (const Hangup&) {
      }
      shutdown(connection.socket.descriptor(), SHUT_RDWR);
      connection.done = true;
    });
  } catch (const std::system_error&) {
    connections_.pop_back();  // The machine has no thread to spare.
  }
}

void Server::Cancel(const CancelKey& key) {
  const std::lock_guard lock(mutex_);
  for (Connection& it : connections_) {
    if (it.key.session == key.session && it.key.secret == key.secret) it.interrupter.Cancel();
  }
}

void Server::Converse(Connection& connection) {
  Channel channel(connection.socket.descriptor(),
                  std::min(options_.idle_timeout, options_.statement_timeout));
  try {
    const std::variant<Startup, CancelKey> wish =
        LogIn(channel, tls_ ? &*tls_ : nullptr, verifier_);
    if (const auto* key = std::get_if<CancelKey>(&wish)) return Cancel(*key);
    connection.logged_in = true;
    const absl::Cleanup leave = [&] { --sessions_; };
    if (++sessions_ > options_.max_connections) {
      Refuse(state::kTooManyConnections, "the server has its --max-connections of {}",
             options_.max_connections);
    }
    Settings settings(connection.key.session);
    settings.Start(std::get<Startup>(wish).parameters);
    channel.Send('K', BigBytes<uint32_t>(connection.key.session) +
                          BigBytes<uint32_t>(connection.key.secret));
    Session(channel, options_, *client_, std::move(settings), connection.interrupter).Run();
  } catch (const Silence&) {
    channel.SendFailure({state::kIdleSessionTimeout, "the connection has been idle for too long"},
                        true);
  } catch (const std::exception& error) {
    channel.SendFailure(FailureOf(error), true);
  }
}

}  // namespace harrow::postgres
