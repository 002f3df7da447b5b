// What creating, changing and tidying tables needs of a host.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/table_reader.h"

namespace harrow {

struct TableLayout {
  std::vector<Family> families;
  std::vector<std::string> splits;  // Sorted, distinct and not empty.
};

// Names of tables come from TableName(). Methods throw kNotFound if there is no such table.
class TableAdmin {
 public:
  virtual ~TableAdmin() = default;

  virtual void Create(const std::string& table, const TableLayout& layout) = 0;
  virtual void Drop(const std::string& table) = 0;

  // Each returns when the work is done. Compact also drops deleted and surplus versions, and
  // returns false if HBase will not compact the table.
  virtual void Flush(const std::string& table) = 0;
  virtual bool Compact(const std::string& table) = 0;

  // Replaces any plugin of that name.
  virtual void AddPlugin(const std::string& table, const pb::Plugin& plugin,
                         const std::string& binary) = 0;
  virtual void RemovePlugin(const std::string& table, const std::string& name) = 0;
  // For switching triggers: `change` must leave the plugins as they are otherwise.
  virtual void ChangePlugins(const std::string& table,
                             const std::function<void(std::vector<pb::Plugin>&)>& change) = 0;

  // Makes a table for each generation that `change` adds, and drops those of the ones that it
  // removes. Once this returns, every write keeps the new list, and none that does not is running.
  virtual void ChangeIndexes(const std::string& table,
                             const std::function<void(Indexes&)>& change) = 0;

  // Of these entries, which are in the order of the rows that they name, removes those that no
  // stored cell needs.
  virtual void Shed(const pb::Index& index, std::span<const pb::Shedding::Entry> entries) = 0;

  // Changes the saved types or the saved declaration. `change` may be called more than once.
  virtual void ChangeSchema(const std::string& table,
                            const std::function<void(pb::Schema&)>& change) = 0;
};

}  // namespace harrow
