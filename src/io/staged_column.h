#pragma once

#include <map>
#include <span>

#include "io/binary_form.h"
#include "io/column_type.h"
#include "io/notation.h"
#include "io/records.h"

namespace harrow::io {

struct ColumnOptions {
  std::map<std::string, Kind> types;
  std::map<std::string, const BinaryForm*> binary;
  char decimal_mark = 0;
  std::string date_format;
};

// One column of a file that is being loaded: its type, and what is stored for each of its fields.
// Each field is seen; then the columns are settled; then, if it is doubtful, each field is checked.
class StagedColumn {
 public:
  StagedColumn(const TextFile& file, std::string name, const ColumnOptions& options, Kind saved,
               bool in_key);

  const std::string& name() const { return name_; }
  Kind kind() const { return form_ != nullptr ? pb::Schema::TEXT : type_.kind(); }

  // These three take a field that is not empty.
  void See(std::string_view field);
  void Check(std::string_view field, uint64_t line);
  std::string_view Stored(std::string_view field);  // Valid until the next call.

  // Chooses the notation of each column.
  static void Settle(std::span<StagedColumn> columns, bool semicolons, const FileOptions& options);
  bool doubtful() const { return doubtful_; }

 private:
  using Reading = NotationWatch::Reading;
  enum class Marks { kDecimalCommas, kPointsInThrees, kOther };

  std::vector<Reading> Changes() const;
  bool Asked(const Notation& notation) const;
  Marks ChooseNotation(bool semicolons, const FileOptions& options);
  void Adopt(const Notation& notation);
  std::string Advice() const;
  std::string_view Clean(std::string_view field);
  [[noreturn]] void RefuseType(std::string_view field, uint64_t line) const;

  const TextFile& file_;
  const ColumnOptions& options_;
  std::string name_;
  const BinaryForm* form_ = nullptr;
  ColumnType first_type_;
  ColumnType type_;
  std::optional<NotationWatch> watch_;
  std::optional<Notation> notation_;
  bool doubtful_ = false;
  std::string clean_;
  std::string binary_;
};

}  // namespace harrow::io
