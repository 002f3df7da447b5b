// TableWriter::Change() on HBase. Each row is one of HBase's own check-and-mutates, so it needs no
// shim, and rights, quotas, triggers and indexes apply as to any write.
#pragma once

#include "hbase/session.h"

namespace harrow::hbase {

std::vector<ChangeOutcome> ChangeRows(Session& session, const std::string& table,
                                      std::span<const RowChange> changes, bool maybe_made,
                                      Rejections& rejections);

}  // namespace harrow::hbase
