// Strings of a few MiB, kept for the next page of a large result. Fresh memory would have to be
// cleared by the system, and then again by the string: a third of all that the client does.
#pragma once

#include <mutex>
#include <string>
#include <vector>

namespace harrow {

class SpareBuffers {
 public:
  static constexpr size_t kBytes = 4 << 20;

  static bool Suit(size_t size) { return size > kBytes / 2 && size <= kBytes; }

  // It has that size, which must suit, and holds anything.
  static std::string Take(size_t size) {
    std::string buffer;
    if (const std::lock_guard lock(Shared().mutex_); !Shared().spare_.empty()) {
      buffer = std::move(Shared().spare_.back());
      Shared().spare_.pop_back();
    }
    buffer.reserve(kBytes);
    buffer.resize(size);
    return buffer;
  }

  // Keeps it, if it is one that was taken and there are few.
  static void Give(std::string buffer) {
    constexpr size_t kMaxKept = 4;
    const std::lock_guard lock(Shared().mutex_);
    if (buffer.capacity() == kBytes && Shared().spare_.size() < kMaxKept) {
      Shared().spare_.push_back(std::move(buffer));
    }
  }

 private:
  // Never destroyed: threads may still be receiving when the program ends.
  static SpareBuffers& Shared() {
    static auto* shared = new SpareBuffers();
    return *shared;
  }

  std::mutex mutex_;
  std::vector<std::string> spare_;
};

}  // namespace harrow
