#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "confined/child.h"
#include "plugin/handler.h"

namespace harrow::confined {

// A plugin that somebody else has installed. It runs in child processes, which cannot reach the
// user's files, tickets or network. Each handler has one to itself, and leaves it for the next.
class Plugin : public plugin::Provider {
 public:
  // As those of plugin::Library, but no code runs yet.
  static Plugin& Load(const std::string& hash, std::string_view binary);
  static Plugin* Find(const std::string& hash);
  static Plugin& Loaded(const std::string& hash);

  explicit Plugin(std::string_view binary);  // For Load() alone.

  std::unique_ptr<plugin::Handler> MakeHandler(const pb::Task& task, Purpose purpose) override;
  std::string DescriptorsOf(const std::string& method) override;
  std::string CallFunction(std::string_view call) override;

 private:
  class Remote;

  std::unique_ptr<Child> Take();
  void GiveBack(std::unique_ptr<Child> child);

  File binary_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Child>> idle_;
};

}  // namespace harrow::confined
