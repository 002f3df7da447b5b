// Flushing and compacting a table, a region at a time.
#pragma once

#include <string>

#include "hbase/session.h"

namespace harrow::hbase {

void FlushTable(Session& session, const std::string& table);

// Asks for a major compaction, and does not wait.
void RequestCompaction(Session& session, const std::string& table);

// Flushes, and waits for a major compaction of each region. False if HBase will not run one.
bool CompactTable(Session& session, const std::string& table);

}  // namespace harrow::hbase
