// `harrow serve`: Harrow's SQL through PostgreSQL's protocol. docs/server.md is the guide.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "api/state.h"
#include "base/file.h"
#include "postgres/link.h"
#include "postgres/requests.h"
#include "postgres/scram.h"

namespace harrow::postgres {

// Limits on each connection.
inline constexpr size_t kMaxMessageBytes = 4 << 20;
inline constexpr size_t kMaxHeldBytes = 16 << 20;  // Of prepared statements and portals.
inline constexpr int kMaxOpenResults = 4;

struct ServerOptions {
  std::string listen = "127.0.0.1:5432";
  std::string password;
  std::string tls_certificate = {};  // With these, it takes no connection without TLS.
  std::string tls_key = {};
  bool allow_writes = false;
  int max_connections = 64;
  Clock::duration idle_timeout = std::chrono::hours(1);
  Clock::duration statement_timeout = std::chrono::minutes(10);
};

// Each connection has a thread. They share the client's pool of connections to the tables.
class Server {
 public:
  // It listens at once.
  Server(ServerOptions options, const std::shared_ptr<api::State>& client);
  ~Server();

  // As host:port, with the port that the system chose for 0.
  const std::string& address() const { return address_; }

  // Serves until `stop` is set.
  void Run(const std::atomic<bool>& stop);

 private:
  struct Connection;

  void Accept();
  void Converse(Connection& connection);
  void Cancel(const CancelKey& key);

  ServerOptions options_;
  std::shared_ptr<api::State> client_;
  Verifier verifier_;
  std::optional<Tls> tls_;
  std::string address_;
  File listener_;
  uint32_t last_id_ = 0;
  std::atomic<int> sessions_ = 0;  // Connections that have logged in.
  std::mutex mutex_;               // Run() holds it to change the list, and others to read that.
  std::list<Connection> connections_;
};

}  // namespace harrow::postgres
