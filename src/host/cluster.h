// Where tables live. The embedded store and the HBase client each provide it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/cell.h"
#include "base/key_range.h"
#include "harrow.pb.h"
#include "host/region.h"

namespace harrow {

using Indexes = std::vector<pb::Index>;

struct TableInfo {
  std::string name;
  std::vector<std::string> families;  // Sorted. Empty if the user may not list them.
  pb::Schema schema;
  std::vector<pb::Plugin> plugins;
  std::optional<std::string> assumed = {};  // A declaration that stands in for the saved one.
  Indexes indexes = {};

  const std::string& declaration() const { return assumed ? *assumed : schema.declaration(); }
};

struct TableLayout {
  std::vector<Family> families;
  std::vector<std::string> splits;  // Sorted, distinct and not empty.
};

// Rows that one call can serve.
struct Shard {
  KeyRange range;
  std::string server;
  std::string region;
};

// A table opened for reading. Safe from several threads.
class Table {
 public:
  virtual ~Table() = default;

  virtual const TableInfo& info() const = 0;

  // How many calls one server should be given at a time.
  virtual int calls_per_server() const = 0;

  // Shards that tile `range`, in order; the outer two may reach beyond it. They may be out of date
  // by the time they are used.
  virtual std::vector<Shard> Locate(const KeyRange& range) = 0;

  // The same, but with no region cut into several shards.
  virtual std::vector<Shard> LocateRegions(const KeyRange& range) { return Locate(range); }

  // Runs one page of a request whose ranges all lie in the shard. Throws kUnavailable or kBusy if
  // it is worth trying again.
  virtual pb::Reply Run(const Shard& shard, const pb::Request& request) = 0;

  // The rows that an index names, or why it is not to be used.
  virtual pb::Hits LookUp(pb::LookUp look_up) = 0;
};

// A put, or a kDelete, kDeleteColumn or kDeleteFamily marker. The last, with no family, deletes the
// row.
struct Mutation {
  std::string_view family;
  Cell cell;
};

// The mutations of one row, sorted by family and qualifier.
using RowMutations = std::span<const Mutation>;

// Rows to add to a table. It and the family are created if they are missing.
struct Import {
  std::string family;
  pb::Schema schema;
  bool replace = false;  // They take the place of the table's rows: all of them, or none.
  // Calls its argument with each row, in key order; a wide one may come in parts. All cells are
  // in `family`.
  std::function<void(const std::function<void(RowMutations)>&)> for_each_row;
  // The schema's declaration is only the one that was saved, so a newer one must stay.
  bool keeps_declaration = false;
};

// Names of tables come from TableName(). Methods throw kNotFound if there is no such table.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual std::vector<std::string> ListTables() = 0;
  virtual void Create(const std::string& table, const TableLayout& layout) = 0;
  virtual void Drop(const std::string& table) = 0;
  virtual std::unique_ptr<Table> Open(const std::string& table) = 0;

  // Has the server of the request's one row run its walk, once. Nothing if there are no servers.
  virtual std::optional<pb::Reply> Coordinate(const std::string& table,
                                              const pb::Request& request) = 0;

  // Takes one or more rows, in key order, and changes each atomically. If triggers reject
  // some, these two write the others and then throw.
  virtual void Write(const std::string& table, std::span<const Mutation> rows) = 0;
  virtual void Load(const std::string& table, const Import& import) = 0;

  // Undoes a load or a copy that was stopped while it filled the table. It waits for a running one.
  virtual void Recover(const std::string& /*table*/) {}

  // Each returns when the work is done. Compact also drops deleted and surplus versions.
  virtual void Flush(const std::string& table) = 0;
  virtual void Compact(const std::string& table) = 0;

  // Replaces any plugin of that name.
  virtual void AddPlugin(const std::string& table, const pb::Plugin& plugin,
                         const std::string& binary) = 0;
  virtual void RemovePlugin(const std::string& table, const std::string& name) = 0;
  // For switching triggers: `change` must leave the plugins as they are otherwise.
  virtual void ChangePlugins(const std::string& table,
                             const std::function<void(std::vector<pb::Plugin>&)>& change) = 0;
  // Whether its plugins come from other people, and so must not run in this process.
  virtual bool ConfinesPlugins() const { return false; }
  // Throws kReplaced if the table no longer has it.
  virtual std::string FetchPlugin(const std::string& table, const pb::Plugin& plugin) = 0;

  // Makes a table for each generation that `change` adds, and drops those of the ones that it
  // removes. Once this returns, every write keeps the new list, and none that does not is running.
  virtual void ChangeIndexes(const std::string& table,
                             const std::function<void(Indexes&)>& change) = 0;

  // Of these entries, which are in the order of the rows that they name, removes those that no
  // stored cell needs.
  virtual void Shed(const pb::Index& index, std::span<const pb::Shedding::Entry> entries) = 0;

  // Saves a DECLARE TABLE statement, in place of any other. An empty one stands for none.
  virtual void Declare(const std::string& table, const std::string& declaration) = 0;

  // The same, but only for the tables that this object opens.
  void Assume(const std::string& table, const std::string& declaration) {
    assumed_[table] = declaration;
  }

 protected:
  std::optional<std::string> Assumed(const std::string& table) const {
    const auto found = assumed_.find(table);
    return found == assumed_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::map<std::string, std::string> assumed_;
};

}  // namespace harrow
