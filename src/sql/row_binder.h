#pragma once

#include <set>

#include "base/retry.h"
#include "host/table_reader.h"
#include "sql/binder.h"
#include "sql/cell_formats.h"
#include "sql/loaded_key.h"
#include "sql/loose_names.h"

namespace harrow::sql {

// Binds expressions over one row of a table, adding the columns that they read to the query.
class RowBinder : public Binder {
 public:
  RowBinder(const TableInfo& table, pb::Query& query)
      : Binder(*query.mutable_expressions()),
        table_(table),
        declaration_(DeclarationWithKey(table)),
        query_(query),
        key_parts_(declaration_.key.size()) {}

  // Whether `name` is a column that is known to exist.
  bool Knows(const std::string& name) const { return known_names_.contains(name); }

  // What * stands for.
  std::vector<SelectItem> AllColumns() const;

  Term BindColumn(const std::string& typed, bool as_bytes);

  // Where the values of a name are stored: in the whole row key, in a part of it, or in a column.
  struct Place {
    std::string name;
    std::optional<size_t> key_part = {};
    std::optional<pb::Column> column = {};
    const Declared* declared = nullptr;  // Of a column.
  };
  Place Locate(const std::string& typed);

  // The column that a declaration or a statement calls so, whatever is declared.
  pb::Column FindColumn(const std::string& name) const;

  // Has the column of that name stand for a row key, as an edge's neighbour does.
  void TakeAsKey(const std::string& name) { key_column_ = name; }

  // The names that the schema has, or those of a cell.
  const std::set<std::string>& known_names() const { return known_names_; }
  const LooseNames& loose_names() const { return loose_names_; }

  const Declaration& declaration() const { return declaration_; }

  // The expression of each part of the key that has been bound. For a date that has a format, it
  // is that of the time that it is made from.
  const std::vector<std::optional<uint32_t>>& key_parts() const { return key_parts_; }

 protected:
  std::optional<Term> Resolve(const Syntax& syntax) override;
  Term BindBytes(const Syntax& syntax) override;

 private:
  std::set<std::string> KnownNames() const;
  const Declared* FindDeclared(const std::string& name) const;
  // The name that the user means: the one typed, or the only known one that differs just in case.
  std::string Recognize(const std::string& typed);
  Term BindStored(const std::string& name, bool as_bytes);
  Term DecodeSaved(const pb::Column& column, const std::string& name, const Term& bytes,
                   bool as_bytes);
  Term BindField(const Declared& declared, const Term& cell);
  Term BindCellField(const std::string& name);
  Term BindKeyPart(size_t position, bool as_bytes);
  Term BindTimestamp(const std::string& typed);
  Term Decode(const Declared& declared, Term bytes, bool in_key);

  const TableInfo& table_;
  Declaration declaration_;
  pb::Query& query_;
  std::vector<std::optional<uint32_t>> key_parts_;
  std::set<std::string> known_names_ = KnownNames();
  std::map<const CellFormat*, std::unique_ptr<CellSchema>> schemas_;  // Those that were needed.
  LooseNames loose_names_;
  std::optional<std::string> key_column_;
  int64_t now_ms_ = NowMs();
};

}  // namespace harrow::sql
