#include "hbase/zookeeper.h"

#include <absl/cleanup/cleanup.h>
#include <poll.h>
#include <zookeeper/zookeeper.h>

#include <mutex>

#include "base/escape.h"

namespace harrow::hbase {
namespace {

struct Outcome {
  std::optional<int> status;
  std::string data;
};

void OnData(int status, const char* data, int size, const Stat*, const void* context) {
  auto& outcome = *static_cast<Outcome*>(const_cast<void*>(context));
  outcome.status = status;
  if (status == ZOK && size > 0) outcome.data.assign(data, static_cast<size_t>(size));
}

}  // namespace

// The library's single-threaded form is used because its blocking calls take no deadline.
std::optional<std::string> ReadZnode(const std::string& server, const std::string& path,
                                     Deadline deadline) {
  constexpr int kSessionMs = 10'000;
  static std::mutex library;  // That form has globals.
  const std::lock_guard lock(library);
  Outcome outcome;
  zhandle_t* handle =
      zookeeper_init2(server.c_str(), nullptr, kSessionMs, nullptr, nullptr, 0, [](const char*) {});
  if (handle == nullptr) Fail(Code::kUnavailable, "{}: the name is not known", Escape(server));
  const absl::Cleanup close = [&] { zookeeper_close(handle); };

  for (bool asked = false; !outcome.status;) {
    pollfd waiting{};
    int interest = 0;
    timeval unused{};
    int status = zookeeper_interest(handle, &waiting.fd, &interest, &unused);
    if (status == ZOK && !std::exchange(asked, true)) {
      status = zoo_aget(handle, path.c_str(), 0, OnData, &outcome);
    }
    if (status == ZOK) {
      waiting.events = (interest & ZOOKEEPER_WRITE) != 0 ? POLLIN | POLLOUT : POLLIN;
      poll(&waiting, 1, static_cast<int>(deadline.Left(std::chrono::milliseconds(100)).count()));
      status =
          zookeeper_process(handle, ((waiting.revents & ~POLLOUT) != 0 ? ZOOKEEPER_READ : 0) |
                                        ((waiting.revents & POLLOUT) != 0 ? ZOOKEEPER_WRITE : 0));
    }
    if (deadline.passed()) status = ZOPERATIONTIMEOUT;
    if (!outcome.status && status != ZOK && status != ZNOTHING) outcome.status = status;
  }
  if (outcome.status == ZOK) return outcome.data;
  if (outcome.status == ZNONODE) return {};
  Fail(Code::kUnavailable, "{}: {}", Escape(server), zerror(*outcome.status));
}

}  // namespace harrow::hbase
