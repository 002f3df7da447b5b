#include "hbase/descriptor.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace harrow::hbase {
namespace {

// The shim reads these too.
constexpr std::string_view kAggregateAttribute = "harrow.aggregate.service";
constexpr std::string_view kUnfinishedAttribute = "harrow.unfinished";
constexpr std::string_view kPluginPrefix = "harrow.plugin.";
constexpr std::string_view kTriggersPrefix = "harrow.triggers.";

constexpr std::string_view kStockAggregates =
    "org.apache.hadoop.hbase.coprocessor.AggregateImplementation";

void AddPair(google::protobuf::RepeatedPtrField<pb::Pair>& pairs, std::string_view name,
             const std::string& value) {
  pb::Pair* pair = pairs.Add();
  pair->set_name(std::string(name));
  pair->set_value(value);
}

void UnsetAttribute(pb::TableDescriptor& table, std::string_view name) {
  EraseAttributes(table, [&](const pb::Pair& attribute) { return attribute.name() == name; });
}

// A coprocessor is an attribute coprocessor$N with the value jar|class|priority|arguments.
std::optional<std::string> JarIn(const pb::Pair& attribute,
                                 std::string_view class_name = kShimClass) {
  std::vector<std::string> parts = absl::StrSplit(attribute.value(), '|');
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  const bool coprocessor = absl::AsciiStrToLower(attribute.name()).starts_with("coprocessor$");
  if (!coprocessor || parts.size() < 2 || parts[1] != class_name) return {};
  return parts[0];
}

void AddCoprocessor(pb::TableDescriptor& table, const std::string& value) {
  std::string name;
  for (int n = 1; name.empty() || GetAttribute(table, name); ++n) {
    name = fmt::format("coprocessor${}", n);
  }
  SetAttribute(table, name, value);
}

}  // namespace

std::string NameOf(const pb::TableName& table) {
  return table.space() == "default" ? table.name() : table.space() + ":" + table.name();
}

pb::TableName ParseTableName(const std::string& name) {
  const size_t colon = name.find(':');
  pb::TableName table;
  table.set_space(colon == std::string::npos ? "default" : name.substr(0, colon));
  table.set_name(name.substr(colon + 1));
  return table;
}

pb::TableDescriptor MakeDescriptor(const std::string& table, const std::vector<Family>& families) {
  pb::TableDescriptor descriptor;
  *descriptor.mutable_table() = ParseTableName(table);
  for (const Family& family : families) {
    auto& added = *descriptor.add_families();
    added.set_name(family.name);
    AddPair(*added.mutable_attributes(), "VERSIONS", std::to_string(family.versions));
    if (family.min_versions > 0) {
      AddPair(*added.mutable_attributes(), "MIN_VERSIONS", std::to_string(family.min_versions));
    }
    if (family.keep_deleted) AddPair(*added.mutable_attributes(), "KEEP_DELETED_CELLS", "TRUE");
    if (family.ttl_ms != kEndOfTime) {
      AddPair(*added.mutable_attributes(), "TTL", std::to_string(family.ttl_ms / 1000));
    }
  }
  return descriptor;
}

std::optional<std::string> GetAttribute(const pb::TableDescriptor& table, std::string_view name) {
  const auto found = std::ranges::find(table.attributes(), name, &pb::Pair::name);
  if (found == table.attributes().end()) return {};
  return found->value();
}

void EraseAttributes(pb::TableDescriptor& table, const std::function<bool(const pb::Pair&)>& test) {
  auto& attributes = *table.mutable_attributes();
  attributes.erase(std::remove_if(attributes.begin(), attributes.end(), test), attributes.end());
}

void SetAttribute(pb::TableDescriptor& table, std::string_view name, const std::string& value) {
  UnsetAttribute(table, name);
  AddPair(*table.mutable_attributes(), name, value);
}

std::optional<std::string> ShimJar(const pb::TableDescriptor& table) {
  for (const pb::Pair& attribute : table.attributes()) {
    if (auto jar = JarIn(attribute)) return jar;
  }
  return {};
}

void RemoveShim(pb::TableDescriptor& table) {
  EraseAttributes(table, [](const pb::Pair& attribute) { return JarIn(attribute).has_value(); });
}

void SetShim(pb::TableDescriptor& table, const std::string& jar) {
  constexpr int kUserPriority = INT32_MAX / 2;
  if (jar.find_first_of("|,") != std::string::npos) {
    Fail(Code::kInvalid, "HBase cannot take a jar whose name has '|' or ','");
  }
  RemoveShim(table);
  AddCoprocessor(table, fmt::format("{}|{}|{}|", jar, kShimClass, kUserPriority));
}

void SetAggregateService(pb::TableDescriptor& table) {
  std::string value = GetAttribute(table, kAggregateAttribute).value_or("true");
  EraseAttributes(table, [&](const pb::Pair& attribute) {
    const bool stock = JarIn(attribute, kStockAggregates).has_value();
    if (stock) value = attribute.value();
    return stock;
  });
  SetAttribute(table, kAggregateAttribute, value);
}

void UnsetAggregateService(pb::TableDescriptor& table) {
  const std::string value = GetAttribute(table, kAggregateAttribute).value_or("true");
  UnsetAttribute(table, kAggregateAttribute);
  if (value != "true") AddCoprocessor(table, value);
}

std::vector<harrow::pb::Plugin> PluginsOf(const pb::TableDescriptor& table) {
  std::vector<harrow::pb::Plugin> plugins;
  for (const pb::Pair& attribute : table.attributes()) {
    if (!attribute.name().starts_with(kPluginPrefix)) continue;
    const std::vector<std::string> words = absl::StrSplit(attribute.value(), ' ');
    harrow::pb::Plugin& plugin = plugins.emplace_back();
    plugin.set_name(attribute.name().substr(kPluginPrefix.size()));
    plugin.set_hash(words[0]);
    plugin.mutable_offers()->Add(words.begin() + 1, words.end());
    const std::string triggers =
        GetAttribute(table, std::string(kTriggersPrefix) + plugin.name()).value_or("");
    for (const absl::string_view word : absl::StrSplit(triggers, ' ', absl::SkipEmpty())) {
      harrow::pb::Plugin::Trigger& trigger = *plugin.add_triggers();
      trigger.set_name(std::string(word.substr(1)));
      trigger.set_enabled(word[0] == '+');
    }
  }
  return plugins;
}

bool HasEnabledTrigger(const pb::TableDescriptor& table) {
  return std::ranges::any_of(PluginsOf(table), [](const harrow::pb::Plugin& plugin) {
    return std::ranges::any_of(plugin.triggers(), &harrow::pb::Plugin::Trigger::enabled);
  });
}

void SetPlugin(pb::TableDescriptor& table, const harrow::pb::Plugin& plugin) {
  UnsetPlugin(table, plugin.name());
  std::string words = plugin.hash();
  for (const std::string& offer : plugin.offers()) words += " " + offer;
  SetAttribute(table, std::string(kPluginPrefix) + plugin.name(), words);
  words.clear();
  for (const auto& trigger : plugin.triggers()) {
    words += (trigger.enabled() ? " +" : " -") + trigger.name();
  }
  if (!words.empty()) {
    SetAttribute(table, std::string(kTriggersPrefix) + plugin.name(), words.substr(1));
  }
}

void UnsetPlugin(pb::TableDescriptor& table, const std::string& name) {
  UnsetAttribute(table, std::string(kPluginPrefix) + name);
  UnsetAttribute(table, std::string(kTriggersPrefix) + name);
}

std::optional<std::string> UnfinishedMark(const pb::TableDescriptor& table) {
  const std::pair<std::string, std::string> words =
      absl::StrSplit(GetAttribute(table, kUnfinishedAttribute).value_or(""), ' ');
  return words.first == NameOf(table.table()) ? std::optional(words.second) : std::nullopt;
}

void SetUnfinishedMark(pb::TableDescriptor& table, const std::optional<std::string>& snapshot) {
  UnsetAttribute(table, kUnfinishedAttribute);
  if (!snapshot) return;
  SetAttribute(table, kUnfinishedAttribute,
               NameOf(table.table()) + (snapshot->empty() ? "" : " " + *snapshot));
}

std::string SnapshotOfOldRows(const std::string& table) {
  const pb::TableName name = ParseTableName(table);
  return fmt::format("harrow-old.{}.{}", name.space(), name.name());
}

std::string ServiceKey(const std::string& service) {
  constexpr std::string_view kOwnPackage = "hbase.pb.";
  const bool own = service.starts_with(kOwnPackage) && service.rfind('.') + 1 == kOwnPackage.size();
  return own ? service.substr(kOwnPackage.size()) : service;
}

}  // namespace harrow::hbase
