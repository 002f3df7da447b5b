#pragma once

#include <filesystem>
#include <memory>

#include "host/cluster.h"

namespace harrow::embedded {

// Calls `run`, which runs a trigger in this process. If that crashes or hangs, it may end the
// process with a message of the subject and the advice.
using TriggerWatch = std::function<void(const std::string& subject, const std::string& advice,
                                        const std::function<void()>& run)>;

// The store in `folder`, which is created by the first write. Several processes may use it at once.
std::unique_ptr<Cluster> OpenStore(const std::filesystem::path& folder, TriggerWatch watch = {});

}  // namespace harrow::embedded
