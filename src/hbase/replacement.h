// Filling a table anew, so that it ends with either all its old rows or all the new ones.
//
// HBase cannot swap tables. So the old rows go into a snapshot, and the descriptor has a mark for
// as long as the new ones are not whole; queries refuse a marked table. The steps are: disable,
// snapshot, mark, truncate, write, unmark, and drop the snapshot. Truncation keeps the grants.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hbase/alteration.h"

namespace harrow::hbase {

class Replacement {
 public:
  // Takes the table's lock, and undoes whatever an earlier replacement has left. That includes
  // enabling the table.
  Replacement(Session& session, const std::string& table);

  // Nothing if there is no such table.
  const std::optional<pb::TableDescriptor>& old() const { return old_; }
  TableLock& lock() { return lock_; }

  // Makes the table an empty one of that descriptor, and has `fill` write to it. With no split keys
  // given, it keeps its own. On any failure it is put back as it was.
  void Run(std::string_view command, pb::TableDescriptor wanted,
           const std::optional<std::vector<std::string>>& splits,
           const std::function<void()>& fill);

 private:
  void Empty(pb::TableDescriptor wanted, const std::optional<std::vector<std::string>>& splits);
  void SplitAt(const std::vector<std::string>& splits);
  void Undo();

  Session& session_;
  std::string table_;
  TableLock lock_;
  std::optional<pb::TableDescriptor> old_;
};

}  // namespace harrow::hbase
