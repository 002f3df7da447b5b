#include "native/job.h"

#include <future>

namespace harrow::python {

Client Job::Fork(const Client& client) {
  Client fork = client.Fork();
  const auto keep = [this](const Progress& now) {
    const std::lock_guard lock(mutex_);
    progress_ = now;
  };
  fork.SetObserver({.progress = keep, .stop = &stop_});
  return fork;
}

void Job::LookUp() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  std::unique_lock lock(mutex_);
  const Progress now = progress_;
  lock.unlock();
  watcher_(std::string(now.stage), now.rows, now.share);
}

void Job::Run(const std::function<void()>& work) {
  constexpr std::chrono::milliseconds kInterval{100};
  std::future<void> done = std::async(std::launch::async, work);
  const auto wait = [&] {
    const nb::gil_scoped_release release;
    return done.wait_for(kInterval) == std::future_status::ready;
  };
  bool watched = false;
  std::exception_ptr interruption;
  while (!wait()) {
    try {
      watched = true;
      if (!interruption) LookUp();
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
      stop_ = true;
    }
  }
  if (watched) watcher_();
  if (interruption) std::rethrow_exception(interruption);
  done.get();
}

}  // namespace harrow::python
