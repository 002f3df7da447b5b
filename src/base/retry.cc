#include "base/retry.h"

#include <algorithm>
#include <thread>

namespace harrow {
namespace {

using std::chrono::milliseconds;

// Pauses double from the first to the longest. Together the attempts last about five minutes:
// HBase takes 90 s to notice that a server is dead, and must then replay its log. The refusals last
// about ten.
constexpr milliseconds kFirstPause{10};
constexpr milliseconds kLongestPause{2000};
constexpr milliseconds kLongestBusyPause{250};
constexpr int kMaxFailures = 158;
constexpr int kMaxRefusals = 2400;

}  // namespace

int64_t NowMs() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<milliseconds>(now).count();
}

milliseconds Deadline::Left(milliseconds limit) const {
  if (stopped()) return milliseconds(0);
  return std::clamp(std::chrono::ceil<milliseconds>(at_ - Clock::now()), milliseconds(0), limit);
}

void Deadline::Check() const {
  if (passed()) Fail(Code::kTimeout, "{}", cause());
}

void Backoff::Pause(const Error& error, std::string_view subject) {
  const bool busy = error.code() == Code::kBusy;
  if (!busy && error.code() != Code::kUnavailable) throw;
  // A call that the deadline has cut short says less than the failure before it.
  if (cause_.empty() || !deadline_.passed()) cause_ = error.what();
  const int count = busy ? ++refusals_ : ++failures_;
  if (count >= (busy ? kMaxRefusals : kMaxFailures)) {
    Fail(Code::kIo, "gave up on {} after {} attempts: {}", subject, count, cause_);
  }
  const milliseconds pause = kFirstPause * (1 << std::min(count - 1, 10));
  std::this_thread::sleep_for(
      deadline_.Left(std::min(pause, busy ? kLongestBusyPause : kLongestPause)));
  if (deadline_.passed()) Fail(Code::kTimeout, "{} on {}: {}", deadline_.cause(), subject, cause_);
}

}  // namespace harrow
