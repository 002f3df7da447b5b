#include "embedded/page_checksums.h"

#include <sqlite3.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/bytes.h"

namespace harrow::embedded {
namespace {

sqlite3_vfs* PlainLayer() {
  static sqlite3_vfs* const kLayer = sqlite3_vfs_find(nullptr);
  return kLayer;
}

// It lies behind the plain layer's own file.
struct CheckedFile {
  const sqlite3_io_methods* plain;
  sqlite3_io_methods methods;
  bool checked;

  static CheckedFile& Of(sqlite3_file* file) {
    return *reinterpret_cast<CheckedFile*>(reinterpret_cast<char*>(file) + PlainLayer()->szOsFile);
  }

  // Two fields of the header tell, so that damage to one cannot turn the checks off. A newer format
  // is left for the catalog to refuse.
  bool IsCheckedPage(const char* bytes, int size, sqlite3_int64 offset) {
    constexpr int kSmallestPage = 512;
    constexpr int kReservedAt = 20;
    constexpr int kVersionAt = 60;
    if (size < kSmallestPage) return false;
    if (offset == 0) {
      const auto version = LoadBig<int32_t>(bytes + kVersionAt);
      checked = version == kChecksumFormat ||
                (version < kChecksumFormat && bytes[kReservedAt] == kChecksumBytes);
    }
    return checked;
  }
};

// The offset counts too, which tells a page that is in the wrong place.
uint64_t PageChecksum(const char* page, int size, sqlite3_int64 offset) {
  return XXH3_64bits_withSeed(page, size - kChecksumBytes, offset);
}

int ReadChecked(sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
  CheckedFile& own = CheckedFile::Of(file);
  const int status = own.plain->xRead(file, into, size, offset);
  const auto* page = static_cast<const char*>(into);
  if ((status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ) ||
      !own.IsCheckedPage(page, size, offset)) {
    return status;
  }
  const bool whole =
      LoadNative<uint64_t>(page + size - kChecksumBytes) == PageChecksum(page, size, offset);
  return whole ? status : SQLITE_IOERR_DATA;
}

// The checksum goes into SQLite's own copy of the page, and so into any journal that restores it.
int WriteChecked(sqlite3_file* file, const void* from, int size, sqlite3_int64 offset) {
  CheckedFile& own = CheckedFile::Of(file);
  auto* page = static_cast<char*>(const_cast<void*>(from));
  if (own.IsCheckedPage(page, size, offset)) {
    StoreNative(page + size - kChecksumBytes, PageChecksum(page, size, offset));
  }
  return own.plain->xWrite(file, page, size, offset);
}

int OpenChecked(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* given_flags) {
  const int status = PlainLayer()->xOpen(PlainLayer(), name, file, flags, given_flags);
  if (status != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return status;
  CheckedFile& own = CheckedFile::Of(file) = {file->pMethods, *file->pMethods, false};
  own.methods.xRead = ReadChecked;
  own.methods.xWrite = WriteChecked;
  file->pMethods = &own.methods;
  return status;
}

}  // namespace

const char* ChecksumLayer() {
  static const char* const kName = [] {
    static sqlite3_vfs layer = *PlainLayer();
    layer.zName = "harrow-checksums";
    layer.szOsFile += sizeof(CheckedFile);
    layer.xOpen = OpenChecked;
    sqlite3_vfs_register(&layer, 0);
    return layer.zName;
  }();
  return kName;
}

}  // namespace harrow::embedded
