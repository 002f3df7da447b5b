#pragma once

#include <span>
#include <string_view>

#include "harrow.pb.h"
#include "plugin/library.h"

namespace harrow::plugin {

using Actions = google::protobuf::RepeatedPtrField<pb::Action>;

// Returns what the trigger asks for, with names as HBase spells them. An action that no table could
// take becomes a rejection.
Actions RunTrigger(Library& library, std::string_view name, std::string_view table,
                   std::span<const harrow_change> changes);

}  // namespace harrow::plugin
