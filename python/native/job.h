#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "native/prelude.h"

namespace harrow::python {

// One request, which Ctrl-C can stop. Python sees a signal only when its main thread runs Python,
// so the work is done on another thread while the caller waits and looks up now and then.
class Job {
 public:
  // `watcher` is told the stage, the rows and the share as the work goes on, and nothing at its
  // end.
  explicit Job(nb::handle watcher) : watcher_(watcher) {}

  // A client whose requests belong to this job, which must outlive them.
  Client Fork(const Client& client);

  // Call it with the GIL, which it lets go of. `work` must not touch Python.
  void Run(const std::function<void()>& work);

 private:
  void LookUp();

  nb::handle watcher_;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  Progress progress_{"working"};
};

}  // namespace harrow::python
