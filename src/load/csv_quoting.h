// Finds out how a file quotes its fields. docs/loading.md gives the rules.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "load/csv_splitter.h"
#include "load/text_file.h"

namespace harrow::load {

// Throws kUsage.
Quoting QuotingNamed(std::string_view name);

// Visits the records at the front of the text that are not blank, until one is not whole or `visit`
// returns false. Returns how many bytes those before it take.
size_t VisitRecords(std::string_view text, bool all, const CsvDialect& dialect,
                    const std::function<bool(const CsvRecord&)>& visit);

// Holds the ways of quoting that the file may still be in. Most records read the same in all, so
// the choice waits for one that does not, and then looks at the records after it too.
class QuotingChoice {
 public:
  QuotingChoice(std::optional<Quoting> given, char separator);

  Quoting likeliest() const { return possible_[0]; }

  // Whether the ways may differ on a record, which has that text and was split by the likeliest.
  bool MayDiffer(std::string_view text, const CsvRecord& record) const;

  // Leaves only ways that agree on the record at the front of the file, or throws kInvalid.
  void Narrow(TextFile& file, CsvDialect dialect, size_t columns);

  // A writer that quotes the header knows quotes, and is not Spark.
  void NoteHeader(bool quoted) { header_ = quoted ? Header::kQuoted : Header::kPlain; }

 private:
  enum class Header { kNone, kPlain, kQuoted };

  bool Agree(std::string_view text, bool all, CsvDialect dialect) const;

  std::vector<Quoting> possible_;
  bool tabs_;
  Header header_ = Header::kNone;
  bool any_null_mark_ = false;
};

}  // namespace harrow::load
