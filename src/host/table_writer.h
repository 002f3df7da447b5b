// What a write or a load needs of a host.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/cell.h"
#include "base/key_range.h"
#include "base/progress.h"
#include "harrow.pb.h"
#include "host/region.h"
#include "host/rejections.h"

namespace harrow {

// A put, or a kDelete, kDeleteColumn or kDeleteFamily marker. The last, with no family, deletes the
// row.
struct Mutation {
  std::string_view family;
  Cell cell;
};

// The mutations of one row, sorted by family and qualifier.
using RowMutations = std::span<const Mutation>;

// Calls its argument with each row, in key order; a wide one may come in parts.
using RowSeries = std::function<void(const std::function<void(RowMutations)>&)>;

// Who hears how a load goes. Either may be empty.
struct LoadWatch {
  ProgressWatch progress = {};
  std::function<void(const std::string&)> way = {};  // Whether HBase got files or puts, and why.
};

// Rows to add to a table. It and the family are created if they are missing.
struct Import {
  std::string family;  // That of all the cells.
  pb::Schema schema;
  bool replace = false;  // They take the place of the table's rows: all of them, or none.
  RowSeries for_each_row;
  // The schema's declaration is only the one that was saved, so a newer one must stay.
  bool keeps_declaration = false;
  bool must_be_new = false;  // The table.
  LoadWatch watch = {};
};

// A change to one row that holds only while the cells which it was computed from do.
struct RowChange {
  std::string_view row;
  // Each column's newest cell, as it was read. A marker says that the column had none.
  std::vector<Mutation> read;
  std::vector<Mutation> written;  // Puts and kDeleteColumn markers, each with its time.
};

enum class ChangeOutcome : char { kMade, kConflict, kRejected };

// Whether a row, of which these are the visible cells, is there and has all that is expected.
inline bool HoldsCells(RowMutations row, RowMutations expected) {
  return !row.empty() && std::ranges::all_of(expected, [&](const Mutation& wanted) {
    const auto found = std::ranges::find_if(row, [&](const Mutation& it) {
      return it.family == wanted.family && it.cell.qualifier == wanted.cell.qualifier;
    });
    if (found == row.end()) return wanted.cell.type != CellType::kPut;
    return wanted.cell.type == CellType::kPut && found->cell.value == wanted.cell.value &&
           found->cell.timestamp == wanted.cell.timestamp;
  });
}

// Names of tables come from TableName(). Methods throw kNotFound if there is no such table.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Takes one or more rows, in key order, and changes each atomically. If triggers reject
  // some, these two write the others and then throw.
  virtual void Write(const std::string& table, std::span<const Mutation> rows) = 0;
  virtual void Load(const std::string& table, const Import& import) = 0;
  // As a load into a table that has all the families, and whose schema stays.
  virtual void Append(const std::string& table, const RowSeries& rows, const LoadWatch& watch) = 0;

  // A time for the cells of changes: after the writes that have ended, and not after any to come.
  // Throws kUnsupported if the table's rows cannot be changed safely.
  virtual int64_t TimeForChanges(const std::string& table) = 0;

  // Makes each change atomically and at most once, unless its row differs from what was read. They
  // come in key order. With `maybe_made`, an earlier call may have made some.
  virtual std::vector<ChangeOutcome> Change(const std::string& table,
                                            std::span<const RowChange> changes, bool maybe_made,
                                            Rejections& rejections) = 0;

  // Undoes a load or a copy that was stopped while it filled the table. It waits for a running one.
  virtual void Recover(const std::string& /*table*/) {}
};

}  // namespace harrow
