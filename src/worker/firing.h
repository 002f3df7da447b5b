#pragma once

#include "plugin/trigger.h"
#include "worker.pb.h"

namespace harrow::worker {

// Runs the call's trigger on its changes.
plugin::Actions Fire(const pb::Call& call);

}  // namespace harrow::worker
