#pragma once

#include <chrono>

namespace harrow {

// Has a busy process offer its processor to others, many times in a millisecond.
//
// A low priority is not enough. Once Linux has given such a process its turn, a thread that is
// ready may wait until the clock's next tick, which can be 4 ms, or ten gets, away.
class Yielding {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Only for a process of one thread. Until this is called, Offer() does nothing.
  static void Begin() { next_ = {}; }

  static void Offer(Time now) {
    if (now >= next_) [[unlikely]] {
      Yield(now);
    }
  }

 private:
  static void Yield(Time now);

  static inline Time next_ = Time::max();
};

}  // namespace harrow
