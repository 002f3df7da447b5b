// What a write or a load needs of a host.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/cell.h"
#include "base/key_range.h"
#include "harrow.pb.h"
#include "host/region.h"

namespace harrow {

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
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Takes one or more rows, in key order, and changes each atomically. If triggers reject
  // some, these two write the others and then throw.
  virtual void Write(const std::string& table, std::span<const Mutation> rows) = 0;
  virtual void Load(const std::string& table, const Import& import) = 0;

  // Undoes a load or a copy that was stopped while it filled the table. It waits for a running one.
  virtual void Recover(const std::string& /*table*/) {}
};

}  // namespace harrow
