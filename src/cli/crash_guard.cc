#include "cli/crash_guard.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <tuple>

namespace harrow::cli {
namespace {

constexpr std::array kGuardedSignals = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGALRM};

std::array<std::string, NSIG> last_words;

void EndWithLastWords(int signal) {
  std::ignore = write(STDERR_FILENO, last_words[signal].data(), last_words[signal].size());
  _exit(1);
}

void SetLastWords(const std::string& subject, std::string_view lateness, std::string_view ending) {
  for (const int signal : kGuardedSignals) {
    last_words[signal] =
        signal == SIGALRM
            ? fmt::format("harrow: {}: {}{}\n", subject, lateness, ending)
            : fmt::format("harrow: {} crashed (SIG{}){}\n", subject, sigabbrev_np(signal), ending);
    std::signal(signal, EndWithLastWords);
  }
}

}  // namespace

void GuardAgainst(const std::string& plugin, std::optional<double> timeout_seconds) {
  SetLastWords(plugin, "the time given by --timeout has run out", "");
  if (timeout_seconds) alarm(static_cast<unsigned>(std::ceil(*timeout_seconds)) + 1);
}

void CancelTimeout() { alarm(0); }

void WatchTrigger(const std::string& trigger, const std::string& advice,
                  const std::function<void()>& run) {
  constexpr unsigned kLongestBatchSeconds = 10;  // As harrow.worker.timeout.ms on HBase.
  SetLastWords(trigger, "it has run for too long", "; " + advice);
  alarm(kLongestBatchSeconds);
  const absl::Cleanup stand_down = [] {
    CancelTimeout();
    for (const int signal : kGuardedSignals) std::signal(signal, SIG_DFL);
  };
  run();
}

}  // namespace harrow::cli
