#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace harrow {

// Throws kIo with errno's text, as in "cannot open x: Permission denied".
[[noreturn]] void FailSystem(std::string_view action, std::string_view subject);

// Owns a file descriptor. Each method does all that it is asked, or throws kIo naming the file.
class File {
 public:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // `flags` and `mode` are those of open(2).
  static File Open(const std::filesystem::path& path, int flags, mode_t mode = 0666);

  // A file in the system's temporary folder that has no name, and so cannot be left behind.
  static File Temporary();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  uint64_t Size() const;

  // Replaces `out` with the bytes at `offset`. Safe from several threads.
  void ReadAt(uint64_t offset, size_t size, std::string& out) const;

  // Returns false if the file ends first.
  bool Read(char* out, size_t size) const;

  void Write(std::string_view bytes) const;
  void Sync() const;

  // Writes all that is left to read of the other.
  void CopyFrom(const File& other) const;

  // A path by which this process can open it again, though it has no name.
  std::string ReopeningPath() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace harrow
