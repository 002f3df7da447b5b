#pragma once

#include <filesystem>
#include <memory>

#include "host/cluster.h"

namespace harrow::embedded {

// The HFiles below `folder` as one table, which answers to any name and cannot be changed.
std::unique_ptr<Cluster> OpenHFileFolder(const std::filesystem::path& folder);

}  // namespace harrow::embedded
