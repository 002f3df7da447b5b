#include "client/plugins.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>

#include "base/file.h"
#include "confined/plugin.h"
#include "host/errors.h"
#include "plugin/signature.h"
#include "protocol/wire.h"
#include "sql/aggregates.h"
#include "sql/calls.h"

namespace harrow::client {
namespace {

void CheckName(const std::string& name) {
  constexpr size_t kMaxNameBytes = 100;
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (name.empty() || name.size() > kMaxNameBytes || !std::ranges::all_of(name, allowed)) {
    Fail(Code::kInvalid,
         "{} cannot name a plugin: give --name, of letters, digits, '_', '-' and '.'", Quote(name));
  }
}

[[noreturn]] void FailClash(const pb::Plugin& other, const std::string& name) {
  Fail(Code::kInvalid, "plugin {} already has {}; to replace it, add --name {}",
       Quote(other.name()), Quote(name), Escape(other.name()));
}

// What only one plugin of a table may have: a handler, a service or a function's name.
std::string ClaimOf(const std::string& offer) { return OwnerOf(offer.substr(0, offer.find('('))); }

void CheckNoClash(const pb::Plugin& plugin, const TableInfo& table) {
  for (const std::string& offer : plugin.offers()) {
    const std::string name = ClaimOf(offer);
    if (plugin::Signature::Parse(offer) &&
        (sql::HasFunction(name) || sql::IsAggregate({sql::Syntax::Kind::kFunction, name}))) {
      Fail(Code::kInvalid, "SQL has a function {}() already; give the plugin's another name", name);
    }
  }
  for (const pb::Plugin& other : table.plugins) {
    if (other.name() == plugin.name()) continue;
    for (const std::string& offer : plugin.offers()) {
      if (std::ranges::count(other.offers(), ClaimOf(offer), ClaimOf) > 0) {
        FailClash(other, ClaimOf(offer));
      }
    }
  }
}

// One that is off stays off when its plugin is replaced.
void AddTrigger(const std::string& name, const TableInfo& table, pb::Plugin& plugin) {
  pb::Plugin::Trigger& added = *plugin.add_triggers();
  added.set_name(name);
  added.set_enabled(true);
  for (const pb::Plugin& other : table.plugins) {
    const auto same = std::ranges::find(other.triggers(), name, &pb::Plugin::Trigger::name);
    if (same == other.triggers().end()) continue;
    if (other.name() != plugin.name()) FailClash(other, name);
    added.set_enabled(same->enabled());
  }
}

[[noreturn]] void FailNoOffer(const TableInfo& table, const std::string& offer) {
  if (table.families.empty()) {
    Fail(Code::kDenied, "this user may not see the plugins of table {}", Quote(table.name));
  }
  std::vector<std::string> offers;
  for (const pb::Plugin& plugin : table.plugins) {
    offers.insert(offers.end(), plugin.offers().begin(), plugin.offers().end());
  }
  Fail(Code::kInvalid, "no plugin of table {} has {}; {}", Quote(table.name), Quote(offer),
       offers.empty() ? "`harrow plugin add` installs one"
                      : Escape(fmt::format("there are: {}", fmt::join(offers, ", "))));
}

template <class Kind>
plugin::Provider& Fetch(TableReader& cluster, const std::string& table, const pb::Plugin& entry) {
  if (Kind* loaded = Kind::Find(entry.hash())) return *loaded;
  const std::string binary = cluster.FetchPlugin(table, entry);
  if (plugin::HashOf(binary) != entry.hash()) {
    Fail(Code::kPlugin, "its stored copy is missing or damaged; add it again");
  }
  return Kind::Load(entry.hash(), binary);
}

}  // namespace

std::string ReadPlugin(const std::string& path) {
  const File file = File::Open(path, O_RDONLY);
  if (file.Size() > plugin::kMaxBinaryBytes) {
    Fail(Code::kInvalid, "{} is past the limit of {} MiB; `strip` may shrink it", Escape(path),
         plugin::kMaxBinaryBytes >> 20);
  }
  std::string binary;
  file.ReadAt(0, file.Size(), binary);
  return binary;
}

pb::Plugin AddPlugin(Cluster& cluster, const std::string& table, const std::string& name,
                     const std::string& binary) {
  CheckName(name);
  pb::Plugin entry;
  entry.set_name(name);
  entry.set_hash(plugin::HashOf(binary));
  try {
    for (const std::string& offer : plugin::Library::Load(entry.hash(), binary).Offers()) {
      entry.add_offers(offer);
    }
  } catch (const Error& error) {
    Fail(error.code(), "plugin {}: {}; nothing was changed", Quote(name), error.what());
  }
  const TableInfo info = cluster.Open(table)->info();
  CheckNoClash(entry, info);
  for (const std::string& trigger : plugin::Library::Loaded(entry.hash()).Triggers()) {
    AddTrigger(trigger, info, entry);
  }
  cluster.AddPlugin(table, entry, binary);
  return entry;
}

void RemovePlugin(Cluster& cluster, const std::string& table, const std::string& name) {
  if (std::ranges::count(cluster.Open(table)->info().plugins, name, &pb::Plugin::name) == 0) {
    Fail(Code::kInvalid, "table {} has no plugin {}; `harrow plugin list` shows them", Quote(table),
         Quote(name));
  }
  cluster.RemovePlugin(table, name);
}

void SwitchTriggers(Cluster& cluster, const std::string& table,
                    const std::optional<std::string>& name, bool enabled) {
  cluster.ChangePlugins(table, [&](std::vector<pb::Plugin>& plugins) {
    bool found = false;
    for (pb::Plugin& plugin : plugins) {
      for (pb::Plugin::Trigger& trigger : *plugin.mutable_triggers()) {
        if (name && trigger.name() != *name) continue;
        trigger.set_enabled(enabled);
        found = true;
      }
    }
    if (found) return;
    Fail(Code::kInvalid, "table {} has no trigger{}", Quote(table),
         name ? " " + Quote(*name) : "s");
  });
}

const pb::Plugin* FindPlugin(const TableInfo& table, std::string_view offer) {
  for (const pb::Plugin& plugin : table.plugins) {
    if (std::ranges::count(plugin.offers(), offer) > 0) return &plugin;
  }
  return nullptr;
}

plugin::Provider& FetchConfined(TableReader& cluster, const std::string& table,
                                const pb::Plugin& plugin) {
  try {
    return Fetch<confined::Plugin>(cluster, table, plugin);
  } catch (const Error& error) {
    Fail(error.code(), "plugin {}: {}", Quote(plugin.name()), error.what());
  }
}

void UsePlugin(TableReader& cluster, const TableInfo& table, const std::string& offer,
               const std::function<void(const pb::Task&, plugin::Provider&)>& work) {
  const pb::Plugin* entry = FindPlugin(table, offer);
  if (entry == nullptr) FailNoOffer(table, offer);
  pb::Task task;
  task.set_hash(entry->hash());
  task.set_name(offer);
  try {
    work(task, cluster.ConfinesPlugins() ? Fetch<confined::Plugin>(cluster, table.name, *entry)
                                         : Fetch<plugin::Library>(cluster, table.name, *entry));
  } catch (const Error& error) {
    if (error.code() != Code::kPlugin) throw;
    Fail(Code::kPlugin, "plugin {}: {}", Quote(entry->name()), error.what());
  }
}

}  // namespace harrow::client
