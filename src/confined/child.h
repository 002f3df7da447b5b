#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "base/file.h"
#include "confined/link.h"

namespace harrow::confined {

// A file in memory that nobody can change.
File SealedCopy(std::string_view bytes, const char* name);

// A process of the program in src/confined/program. Nothing that it says is trusted.
class Child {
 public:
  Child(const File& binary, size_t memory_bytes);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // Gives the plugin's stop hook a moment.

  // Waits within the thread's Allowance, and shows `read` what follows a good status. Throws
  // kPlugin if the plugin fails or the process ends.
  void Call(Writer& request, const std::function<void(Reader&)>& read = {});

  // False once a call has been left half done.
  bool usable() const { return usable_; }
  size_t memory_bytes() const { return memory_bytes_; }

 private:
  void Await(short event) const;
  void Send(std::string_view bytes);
  std::string Receive(size_t size);
  int Kill();
  [[noreturn]] void FailEnded();

  size_t memory_bytes_;
  std::optional<File> socket_;
  std::optional<File> lifeline_;
  pid_t id_ = 0;
  bool usable_ = true;
};

}  // namespace harrow::confined
