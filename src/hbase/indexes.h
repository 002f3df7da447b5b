// A table's indexes: their entries in its descriptor, and the tables that hold them.
#pragma once

#include <string>

#include "hbase/session.h"

namespace harrow::hbase {

// Without those that a clone has from its origin.
Indexes IndexesOf(const pb::TableDescriptor& table);
void SetIndexes(pb::TableDescriptor& table, const Indexes& indexes);

// As Cluster::ChangeIndexes.
void AlterIndexes(Session& session, const std::string& table,
                  const std::function<void(Indexes&)>& change);

// Drops the tables of all generations of the table's indexes but these.
void DropIndexTables(Session& session, const std::string& table, const Indexes& kept);

}  // namespace harrow::hbase
