#include "functions/of_plugins.h"

#include <map>
#include <mutex>

namespace harrow::functions {
namespace {

struct AddedFunctions {
  std::mutex mutex;
  std::map<std::string, Function, std::less<>> by_name;
};

AddedFunctions& AllAdded() {
  static AddedFunctions added;
  return added;
}

}  // namespace

void AddOfPlugin(const Function& function) {
  const std::lock_guard lock(AllAdded().mutex);
  AllAdded().by_name.try_emplace(function.name, function);
}

const Function* FindOfPlugin(std::string_view name) {
  const std::lock_guard lock(AllAdded().mutex);
  const auto found = AllAdded().by_name.find(name);
  return found == AllAdded().by_name.end() ? nullptr : &found->second;
}

}  // namespace harrow::functions
