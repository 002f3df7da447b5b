// Changing a table's descriptor. HBase replaces one whole, and the last writer wins.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "hbase/table_lock.h"

namespace harrow::hbase {

// Throws kNotFound if there is no such table.
pb::TableDescriptor RequireDescriptor(Session& session, const std::string& table);

// The descriptor once the changes that are under way have ended, or nothing if there is no table.
std::optional<pb::TableDescriptor> SettledDescriptor(Session& session, const std::string& table);

using DescriptorChange = std::function<void(pb::TableDescriptor&)>;

// Makes the change under the table's lock, and then checks that it stands: the shell takes no such
// lock. If it has been overwritten, `change` is called again. Throws kUnfinished for a table that a
// Replacement has left, since undoing that would lose the change.
void Alter(Session& session, const std::string& table, const DescriptorChange& change);

// The same for one who holds the lock, and for any table.
void Alter(Session& session, TableLock& lock, const DescriptorChange& change);

}  // namespace harrow::hbase
