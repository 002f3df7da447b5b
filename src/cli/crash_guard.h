#pragma once

#include <functional>
#include <optional>
#include <string>

namespace harrow::cli {

// From now on, a crash ends the command with a message that names the plugin, which runs in this
// process too. So does a plugin that is still running a second after the timeout.
void GuardAgainst(const std::string& plugin, std::optional<double> timeout_seconds);

// For when the plugin has done its work, so that a slow reader of the result is no fault.
void CancelTimeout();

// The same while a trigger runs, with a limit of its own. It is an embedded::TriggerWatch.
void WatchTrigger(const std::string& trigger, const std::string& advice,
                  const std::function<void()>& run);

}  // namespace harrow::cli
