// The folders that HBase and its bulk-load jobs keep HFiles in.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host/region.h"

namespace harrow::embedded {

struct FolderLayout {
  std::string table;
  std::map<std::string, Family> families;  // Empty if there is no descriptor.
  std::vector<std::filesystem::path> files;
};

// Takes the folder of a table, a region or a family. Refuses one whose files, read together, might
// not give what HBase would.
FolderLayout ReadLayout(const std::filesystem::path& folder);

}  // namespace harrow::embedded
