// Handlers, wherever their code runs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/operator.h"

namespace harrow::plugin {

// A copy of a harrow_scan.
struct Wanted {
  KeyRange range;
  std::string where;
  std::vector<std::string> columns;
  std::vector<std::string> families;
  bool all_cells = false;
};

// One instance of a handler: it either folds and saves, or reduces and finishes.
class Handler {
 public:
  virtual ~Handler() = default;

  virtual Wanted Wants() = 0;
  virtual void Fold(std::span<const harrow_row> rows) = 0;
  virtual std::string Save() = 0;
  virtual void Reduce(std::string_view state) = 0;
  virtual std::string Finish() = 0;
};

// What a client needs of a plugin. Safe from several threads. Failures are kPlugin, and leave it to
// the caller to name the plugin.
class Provider {
 public:
  // Only before a handler folds must the plugin's start hook have run.
  enum class Purpose { kReduce, kFold };

  virtual ~Provider() = default;

  virtual std::unique_ptr<Handler> MakeHandler(const pb::Task& task, Purpose purpose) = 0;

  // The FileDescriptorSet of a method's messages.
  virtual std::string DescriptorsOf(const std::string& method) = 0;

  // Takes a call of plugin/function_call.h, and gives its answer.
  virtual std::string CallFunction(std::string_view call) = 0;
};

}  // namespace harrow::plugin
