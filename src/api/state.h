#pragma once

#include <mutex>

#include "admin/connection.h"
#include "api/answer.h"
#include "client/fan_out.h"
#include "harrow/client.h"

namespace harrow {

// Threads share a client by never sharing a connection: each request borrows one.
struct Client::State {
  struct Pooled {
    admin::Connection connection;
    size_t schemas_taken = 0;
  };

  explicit State(admin::Place where);

  const admin::Place place;
  std::mutex mutex;  // Guards all below.
  std::vector<Pooled> idle;
  std::vector<std::string> schemas;
  std::optional<std::chrono::milliseconds> timeout;
  ReadSettings settings;
  uint64_t calls = 0;
  uint64_t bytes_received = 0;
};

class Client::Lease {
 public:
  explicit Lease(State& state);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  admin::Connection& connection() { return pooled_.connection; }
  Cluster& cluster() { return connection().cluster(); }

  // The result that `produce` gives, with the notes about it.
  Answer Collect(const std::function<void(client::ResultSink&)>& produce,
                 const EachRow& each_row = {});

  client::ReadOptions options;
  client::Stats stats;

 private:
  static State::Pooled Borrow(State& state);

  State& state_;
  State::Pooled pooled_;
};

}  // namespace harrow
