#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harrow/abi.h"
#include "plugin/handler.h"

namespace harrow::plugin {

inline constexpr size_t kMaxBinaryBytes = 64 << 20;

// SHA-256, in hex.
std::string HashOf(std::string_view binary);

// A plugin in this process. It stays loaded, since few shared objects can be unloaded safely.
class Library : public Provider {
 public:
  // Checks all that can be checked without running a handler or a method.
  static Library& Load(const std::string& hash, std::string_view binary);
  static Library* Find(const std::string& hash);  // Null unless it is loaded.
  static Library& Loaded(const std::string& hash);

  explicit Library(std::string_view binary);  // For Load() alone.
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  // The names of its handlers and methods, and the signatures of its functions.
  std::vector<std::string> Offers() const;
  std::unique_ptr<Handler> MakeHandler(const pb::Task& task, Purpose purpose) override;
  std::string DescriptorsOf(const std::string& method) override;
  std::string CallFunction(std::string_view call) override;
  const harrow_method& FindMethod(std::string_view name) const;
  std::vector<std::string> Triggers() const;
  const harrow_trigger& FindTrigger(std::string_view name) const;

  // Runs the start hook unless that has succeeded already, and has the stop hook run at exit.
  void Start();

 private:
  void Check() const;
  std::span<const harrow_trigger* const> triggers() const;

  const harrow_plugin* plugin_ = nullptr;
  std::mutex mutex_;
  bool started_ = false;
};

inline std::string CopyOf(harrow_bytes bytes) {
  return std::string(std::string_view(bytes.data, bytes.size));
}

// Throws the failure that a plugin's status and message stand for, if they do.
void ThrowIfFailed(int32_t status, std::string_view message);

// Calls into a plugin. Returns what it wrote, or throws its failure.
std::string Enter(const std::function<int32_t(harrow_out*)>& call);

}  // namespace harrow::plugin
