// Clocks, deadlines, and how long to wait before trying again.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/yielding.h"

namespace harrow {

using Clock = std::chrono::steady_clock;

// Milliseconds since the epoch, as cells count time.
int64_t NowMs();

class Deadline {
 public:
  Deadline() = default;  // Never passes.
  explicit Deadline(Clock::duration from_now) : at_(Clock::now() + from_now) {}

  // It also passes once `stop` is set. It heeds the last two that it was given.
  void StopWhen(const std::atomic<bool>* stop) {
    if (stop != nullptr) stops_ = {stop, stops_[0]};
  }

  // The same, but it passes no sooner than that, unless it is stopped.
  Deadline AtLeast(Clock::duration from_now) const {
    Deadline later = *this;
    later.at_ = std::max(at_, Clock::now() + from_now);
    return later;
  }

  // The same, but it passes no later than that.
  Deadline AtMost(Clock::duration from_now) const {
    Deadline sooner = *this;
    sooner.at_ = std::min(at_, Clock::now() + from_now);
    return sooner;
  }

  bool can_stop() const { return stops_[0] != nullptr; }
  bool can_pass() const { return can_stop() || at_ != Clock::time_point::max(); }
  bool passed() const {
    const Clock::time_point now = Clock::now();
    Yielding::Offer(now);  // Every long loop comes here often.
    return stopped() || now >= at_;
  }
  std::string_view cause() const {
    return stopped() ? "interrupted" : "the time given by --timeout has run out";
  }

  // The time left, rounded up, but no more than `limit`.
  std::chrono::milliseconds Left(std::chrono::milliseconds limit) const;

  // Throws kTimeout if the deadline has passed.
  void Check() const;

 private:
  bool stopped() const {
    return std::ranges::any_of(stops_, [](const auto* it) { return it != nullptr && *it; });
  }

  Clock::time_point at_ = Clock::time_point::max();
  std::array<const std::atomic<bool>*, 2> stops_{};
};

// Paces the attempts at one piece of work.
class Backoff {
 public:
  explicit Backoff(Deadline deadline) : deadline_(deadline) {}

  // Call it while handling `error`. Sleeps if that may pass. Otherwise throws: the error itself,
  // or, when the attempts or the time have run out, one that names `subject` and the last real
  // cause. A busy server's refusals are counted apart, against a far higher limit.
  void Pause(const Error& error, std::string_view subject);

 private:
  Deadline deadline_;
  int failures_ = 0;
  int refusals_ = 0;
  std::string cause_;
};

template <class Work>
auto Retry(Deadline deadline, std::string_view subject, Work work) {
  for (Backoff backoff(deadline);;) {
    try {
      return work();
    } catch (const Error& error) {
      backoff.Pause(error, subject);
    }
  }
}

}  // namespace harrow
