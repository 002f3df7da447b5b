#include "duckdb/spill_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <duckdb/common/local_file_system.hpp>
#include <filesystem>

namespace harrow::duck {
namespace {

class SpillFiles : public db::LocalFileSystem {
 public:
  using Opener = db::optional_ptr<db::FileOpener>;

  explicit SpillFiles(std::atomic<uint64_t>& written) : written_(written) {}
  SpillFiles(const SpillFiles&) = delete;
  SpillFiles& operator=(const SpillFiles&) = delete;
  ~SpillFiles() override {
    for (const auto& [path, descriptor] : descriptors_) close(descriptor);
  }

  std::string GetName() const override { return "HarrowSpillFiles"; }
  bool CanHandleFile(const std::string& path) override { return path.starts_with("harrow-spill:"); }
  bool DirectoryExists(const std::string&, Opener) override { return true; }

  db::unique_ptr<db::FileHandle> OpenFile(const std::string& path, db::FileOpenFlags flags,
                                          Opener opener) override {
    const std::lock_guard lock(mutex_);
    if (!descriptors_.contains(path)) descriptors_[path] = Create();
    const auto access = db::FileFlags::FILE_FLAGS_READ | db::FileFlags::FILE_FLAGS_WRITE;
    return LocalFileSystem::OpenFile(PathOf(descriptors_[path]),
                                     flags.OpenForWriting() ? access : flags, opener);
  }

  using LocalFileSystem::Write;
  void Write(db::FileHandle& file, void* bytes, int64_t size, db::idx_t at) override {
    LocalFileSystem::Write(file, bytes, size, at);
    written_ += size;
  }

  bool FileExists(const std::string& path, Opener) override {
    const std::lock_guard lock(mutex_);
    return descriptors_.contains(path);
  }

  db::optional<db::FileMetadata> GetStatsIfExists(const db::OpenFileInfo& file,
                                                  Opener opener) override {
    const std::lock_guard lock(mutex_);
    if (!descriptors_.contains(file.path)) return {};
    return LocalFileSystem::GetStatsIfExists(PathOf(descriptors_[file.path]), opener);
  }

  void RemoveFile(const std::string& path, Opener) override {
    const std::lock_guard lock(mutex_);
    if (const auto entry = descriptors_.extract(path)) close(entry.mapped());
  }

 protected:
  // DuckDB lists them only to find what other processes have left.
  bool ListFilesExtended(const std::string&, const std::function<void(db::OpenFileInfo&)>&,
                         Opener) override {
    return true;
  }

 private:
  static int Create() {
    std::string path = std::filesystem::temp_directory_path() / "harrow-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw db::IOException("cannot create %s: %s", path, std::strerror(errno));
    unlink(path.c_str());
    return descriptor;
  }

  static std::string PathOf(int descriptor) {
    return "/proc/self/fd/" + std::to_string(descriptor);
  }

  std::atomic<uint64_t>& written_;
  std::mutex mutex_;
  std::map<std::string, int> descriptors_;
};

}  // namespace

db::unique_ptr<db::FileSystem> MakeSpillFiles(std::atomic<uint64_t>& written) {
  return db::make_uniq<SpillFiles>(written);
}

}  // namespace harrow::duck
