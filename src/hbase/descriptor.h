// Table names and descriptors, and Harrow's entries in a descriptor.
#pragma once

#include <optional>
#include <string>

#include "hbase.pb.h"
#include "host/cluster.h"

namespace harrow::hbase {

inline constexpr std::string_view kShimClass = "harrow.shim.HarrowCoprocessor";

// Names the table's row in the catalog. A table that is created anew lacks it.
inline constexpr std::string_view kSchemaAttribute = "harrow.schema";

// As hbase:meta spells it: without "default:".
std::string NameOf(const pb::TableName& table);
pb::TableName ParseTableName(const std::string& name);

pb::TableDescriptor MakeDescriptor(const std::string& table, const std::vector<Family>& families);

std::optional<std::string> GetAttribute(const pb::TableDescriptor& table, std::string_view name);
void EraseAttributes(pb::TableDescriptor& table, const std::function<bool(const pb::Pair&)>& test);
void SetAttribute(pb::TableDescriptor& table, std::string_view name, const std::string& value);

// The jar that the table loads the shim from; empty for the class path; nothing if it has no shim.
std::optional<std::string> ShimJar(const pb::TableDescriptor& table);
void RemoveShim(pb::TableDescriptor& table);
void SetShim(pb::TableDescriptor& table, const std::string& jar);

// HBase serves one service of a name, so the shim takes the place of the table's own
// AggregateImplementation, if it has one. Unsetting puts that back.
void SetAggregateService(pb::TableDescriptor& table);
void UnsetAggregateService(pb::TableDescriptor& table);

std::vector<harrow::pb::Plugin> PluginsOf(const pb::TableDescriptor& table);
bool HasEnabledTrigger(const pb::TableDescriptor& table);
void SetPlugin(pb::TableDescriptor& table, const harrow::pb::Plugin& plugin);
void UnsetPlugin(pb::TableDescriptor& table, const std::string& name);

// The mark of a table that a Replacement has yet to finish: the name of the snapshot of its old
// rows, which is empty if it had none. The mark that a clone inherits counts for nothing.
std::optional<std::string> UnfinishedMark(const pb::TableDescriptor& table);
void SetUnfinishedMark(pb::TableDescriptor& table, const std::optional<std::string>& snapshot);

// The name of that snapshot.
std::string SnapshotOfOldRows(const std::string& table);

// The name under which a region knows a service.
std::string ServiceKey(const std::string& service);

}  // namespace harrow::hbase
