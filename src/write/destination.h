#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/table_writer.h"
#include "sql/row_binder.h"
#include "write/values.h"

namespace harrow::write {

// A cell that a statement writes.
struct TargetCell {
  pb::Column column;
  sql::Declared type;
  size_t source = 0;        // Which of a row's values it takes.
  bool only_bytes = false;  // The declaration reads it otherwise, under another name.
};

// Where the values of a statement's rows go in one table, and as what bytes.
class Destination {
 public:
  // `names` has one for each value. Throws kInvalid if one cannot be written.
  Destination(const TableInfo& table, const std::vector<std::string>& names);

  // For a table that is to be made. Each value goes to its field, but for that of the row key.
  Destination(const TableInfo& table, size_t count, std::optional<size_t> row_key);

  // What a value will be read as.
  Type TypeAt(size_t source) const { return types_.at(source); }
  bool IsInKey(size_t source) const;

  const sql::Declaration& declaration() const { return declaration_; }
  const std::vector<TargetCell>& cells() const { return cells_; }

  // Whether the values make a row key. Throws kInvalid if they make only a part of one.
  bool HasKey() const;
  bool HasKeyParts() const { return !row_key_ && !key_parts_.empty(); }
  std::string KeyOf(std::span<const TypedValue> values) const;

  // In HBase's order, with Phoenix's marker. NULL gives a kDeleteColumn marker. Valid until the
  // next call. Throws kInvalid if a value does not fit.
  std::vector<Mutation>& CellsOf(std::string_view row, std::span<const TypedValue> values);

  // Has the saved types take in the digits of the numbers so far. Returns whether that matters.
  bool WidenTypes(pb::Schema& schema) const;

 private:
  void AddCell(const pb::Column& column, const sql::Declared* declared, size_t source);
  void AddKeyPart(size_t part, size_t source);
  void Finish();

  const TableInfo& table_;
  pb::Query unused_;
  sql::RowBinder names_{table_, unused_};
  const sql::Declaration& declaration_ = names_.declaration();
  std::vector<Type> types_;
  std::optional<size_t> row_key_;
  std::vector<std::optional<size_t>> key_parts_ =
      std::vector<std::optional<size_t>>(declaration_.key.size());
  std::vector<TargetCell> cells_;
  std::optional<pb::Column> marker_;

  // For each cell.
  std::vector<std::string> bytes_;
  std::vector<std::pair<int, int>> most_digits_;  // Before the point, and after it.
  std::vector<Mutation> row_;
};

// HBase keeps no row that has no cell. This adds the one that `load` gives such a row, in its
// place.
void AddEmptyRowCell(std::string_view family, std::string_view row, std::vector<Mutation>& cells);

}  // namespace harrow::write
