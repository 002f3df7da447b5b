// A table's plugins, as a client installs and uses them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/retry.h"
#include "host/cluster.h"
#include "plugin/library.h"

namespace harrow::client {

std::string ReadPlugin(const std::string& path);

// Loads the binary here, to check it, before anything is changed.
pb::Plugin AddPlugin(Cluster& cluster, const std::string& table, const std::string& name,
                     const std::string& binary);

void RemovePlugin(Cluster& cluster, const std::string& table, const std::string& name);

// No name stands for all of the table's triggers.
void SwitchTriggers(Cluster& cluster, const std::string& table,
                    const std::optional<std::string>& name, bool enabled);

// Null if none of the table's plugins has the handler or method.
const pb::Plugin* FindPlugin(const TableInfo& table, std::string_view offer);

plugin::Provider& FetchConfined(TableReader& cluster, const std::string& table,
                                const pb::Plugin& plugin);

// Calls `work` with the plugin that has the handler or method. Its failures gain its name.
void UsePlugin(TableReader& cluster, const TableInfo& table, const std::string& offer,
               const std::function<void(const pb::Task&, plugin::Provider&)>& work);

// Starts `work` again if a plugin is replaced under it.
template <class Work>
auto RetryIfReplaced(Deadline deadline, std::string_view subject, Work work) {
  return Retry(deadline, subject, [&] {
    try {
      return work();
    } catch (const Error& error) {
      if (error.code() == Code::kReplaced) throw Error(Code::kUnavailable, error.what());
      throw;
    }
  });
}

}  // namespace harrow::client
