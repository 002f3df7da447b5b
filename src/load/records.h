#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "harrow.pb.h"
#include "harrow/arrow.h"
#include "harrow/tables.h"
#include "load/csv_splitter.h"
#include "load/text_file.h"
#include "load/totals.h"

namespace harrow::load {

// A file to load, and how to read it.
struct InputFile : FileOptions {
  std::string path;
  // Is told what was assumed, or looks wrong.
  std::function<void(std::string_view)> note;
  ProgressWatch watch = {};
  ArrowArrayStream* stream = nullptr;  // If set, it is read in place of a file.
};

inline bool CanSeparate(char c) {
  return static_cast<uint8_t>(c) < 128 && c != '"' && c != '\r' && c != '\n';
}

// A field that is NULL has no data(). Only Harrow's own output, with `escaped`, has empty
// text that is not NULL.
inline bool IsNull(std::string_view field) { return field.data() == nullptr; }

// A file of records with named fields: CSV with a header, JSON Lines, Parquet or Arrow.
class Records {
 public:
  using Fields = std::vector<std::string_view>;

  // The `expected` columns help to tell a header from a title.
  static std::unique_ptr<Records> Open(const InputFile& options,
                                       const std::vector<std::string>& expected);
  virtual ~Records() = default;

  const TextFile& file() const { return *file_; }
  const InputFile& options() const { return options_; }

  // Some may be empty. A record of JSON may add to them.
  const std::vector<std::string>& columns() const { return columns_; }
  size_t Position(const std::string& column) const;

  // Gives a field for each column, valid until the next call. Returns false at the end.
  bool Next(Fields& fields);

  // For a later pass over what was read.
  void Report(std::string_view stage, uint64_t done, uint64_t total) const {
    if (!TimeToReport(options_.watch, done)) return;
    options_.watch({stage, done, static_cast<double>(done) / static_cast<double>(total)});
  }

  virtual bool HasHeader() const = 0;
  virtual char Separator() const = 0;  // 0 if there is none.

  // Those that the file itself gives its columns.
  virtual std::map<std::string, pb::Schema::Field> Types() const { return {}; }

 protected:
  Records(std::unique_ptr<TextFile> file, const InputFile& options)
      : file_(std::move(file)), options_(options) {}

  virtual bool Read(Fields& fields) = 0;
  void AddColumn(std::string_view name);
  // Does what the options say with escaped fields. They last until the next call.
  void UndoEscapes(Fields& fields);

  std::unique_ptr<TextFile> file_;
  InputFile options_;

 private:
  bool SkipsAsTotals(const Fields& fields);

  std::deque<std::string> unescaped_;
  TotalsWatch totals_;
  uint64_t count_ = 0;
  std::vector<std::string> columns_;
};

}  // namespace harrow::load
