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

// A region's first key is in hbase:meta, for all to read, and an index's keys are values. So its
// table must not split by itself. New ones are made so.
void ForbidSplits(Session& session, const harrow::pb::Index& index);

// As Cluster::Shed.
void ShedEntries(Session& session, const harrow::pb::Index& index,
                 std::span<const harrow::pb::Shedding::Entry> entries);

// Drops the tables of all generations of the table's indexes but these.
void DropIndexTables(Session& session, const std::string& table, const Indexes& kept);

}  // namespace harrow::hbase
