#include "hbase/table_lock.h"

#include <condition_variable>
#include <random>

#include "base/escape.h"
#include "hbase/catalog.h"

namespace harrow::hbase {
namespace {

constexpr std::chrono::seconds kBeat{1};
constexpr std::chrono::seconds kLife{10};
constexpr std::chrono::milliseconds kLookInterval{50};

}  // namespace

TableLock::TableLock(Session& session, std::string table)
    : session_(session.address, session.login), table_(std::move(table)) {
  std::random_device random;
  owner_ = fmt::format("{:08x}{:08x}", random(), random());
  session_.rpc.set_deadline(session.rpc.deadline());
  if (!Acquire()) return;
  heart_ = std::jthread([this](const std::stop_token& stop) {
    std::condition_variable_any timer;
    std::unique_lock lock(mutex_);
    while (!timer.wait_for(lock, stop, kBeat, [&] { return stop.stop_requested(); })) {
      try {
        session_.rpc.set_deadline(Deadline(kLife));
        Renew();
      } catch (const Error&) {
        continue;  // Check() finds out whether that has mattered.
      }
    }
  });
}

bool TableLock::Acquire() {
  std::string seen;
  for (Deadline expiry(kLife);; std::this_thread::sleep_for(kLookInterval)) {
    const Clock::time_point asked = Clock::now();
    try {
      value_ = SwapLock(session_, table_, expiry.passed() ? seen : "", owner_);
    } catch (const Error& error) {
      if (error.code() != Code::kDenied && error.code() != Code::kInvalid) throw;
      return false;
    }
    if (value_ == owner_) {
      sure_until_ = asked + kLife / 2;
      return true;
    }
    if (std::exchange(seen, value_) != value_) expiry = Deadline(kLife);
    if (session_.rpc.deadline().Left(2 * kLookInterval) < 2 * kLookInterval) {
      Fail(Code::kTimeout, "{} while another command was changing table {}",
           session_.rpc.deadline().cause(), Quote(table_));
    }
  }
}

void TableLock::Renew() {
  const Clock::time_point asked = Clock::now();
  const std::string now =
      SwapLock(session_, table_, value_, fmt::format("{} {}", owner_, ++beats_));
  if (!now.starts_with(owner_)) {
    Fail(Code::kIo, "this command stood still for so long that another has taken over table {}",
         Quote(table_));
  }
  if (std::exchange(value_, now) != now) sure_until_ = asked + kLife / 2;
}

void TableLock::Check() {
  if (Clock::now() < sure_until_.load()) return;
  const std::lock_guard lock(mutex_);
  session_.rpc.set_deadline({});
  Renew();
}

TableLock::~TableLock() {
  if (!heart_.joinable()) return;
  heart_ = {};
  try {
    session_.rpc.set_deadline(Deadline(2 * kBeat));
    SwapLock(session_, table_, value_, "");
  } catch (const Error&) {
    return;  // It will expire.
  }
}

}  // namespace harrow::hbase
