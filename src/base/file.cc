#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "base/escape.h"

namespace harrow {

void FailSystem(std::string_view action, std::string_view subject) {
  const std::string reason = std::generic_category().message(errno);
  Fail(Code::kIo, "cannot {} {}: {}", action, Escape(subject), reason);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::Open(const std::filesystem::path& path, int flags, mode_t mode) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) FailSystem("open", path.native());
  return {descriptor, path};
}

File File::Temporary() {
  std::string path = std::filesystem::temp_directory_path() / "harrow-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) FailSystem("create", path);
  unlink(path.c_str());
  return {descriptor, path};
}

uint64_t File::Size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) FailSystem("examine", name_);
  return static_cast<uint64_t>(status.st_size);
}

void File::ReadAt(uint64_t offset, size_t size, std::string& out) const {
  out.resize(size);
  for (size_t done = 0; done < size;) {
    const ssize_t got = TEMP_FAILURE_RETRY(
        pread(descriptor_, &out[done], size - done, static_cast<off_t>(offset + done)));
    if (got < 0) FailSystem("read", name_);
    if (got == 0) Fail(Code::kIo, "{} ends early, at byte {}", Escape(name_), offset + done);
    done += static_cast<size_t>(got);
  }
}

bool File::Read(char* out, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor_, out + done, size - done));
    if (got < 0) FailSystem("read", name_);
    if (got == 0) return false;
    done += static_cast<size_t>(got);
  }
  return true;
}

void File::CopyFrom(const File& other) const {
  std::string buffer(1 << 16, '\0');
  for (;;) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(other.descriptor_, buffer.data(), buffer.size()));
    if (got < 0) FailSystem("read", other.name_);
    if (got == 0) return;
    Write({buffer.data(), static_cast<size_t>(got)});
  }
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (put < 0) FailSystem("write", name_);
    bytes.remove_prefix(static_cast<size_t>(put));
  }
}

void File::Sync() const {
  if (fsync(descriptor_) != 0) FailSystem("sync", name_);
}

}  // namespace harrow
