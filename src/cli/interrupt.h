// Ctrl-C ends the command, unless there is more to say or to do.
#pragma once

#include <atomic>
#include <csignal>

namespace harrow::cli {

inline std::atomic<bool> interrupted = false;

// The first Ctrl-C stops the work at its next page. A second ends the process.
inline void CatchInterrupt() {
  interrupted = false;
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;  // Or a write that it lands in would fail.
  sigaction(SIGINT, &action, nullptr);
}

// The same, for as long as it lives.
class CaughtInterrupt {
 public:
  CaughtInterrupt() {
    sigaction(SIGINT, nullptr, &before_);
    CatchInterrupt();
  }
  CaughtInterrupt(const CaughtInterrupt&) = delete;
  ~CaughtInterrupt() { sigaction(SIGINT, &before_, nullptr); }

 private:
  struct sigaction before_ {};
};

}  // namespace harrow::cli
