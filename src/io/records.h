#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_file.h"

namespace harrow::io {

struct FileOptions {
  std::string path;
  std::string encoding;
  std::optional<char> separator;
  uint64_t header_line = 0;  // 0: find it.
  std::vector<std::string> nulls;
  // Is told what was assumed, or looks wrong.
  std::function<void(std::string_view)> note;
};

// A file of records with named fields: CSV with a header, or JSON Lines.
class Records {
 public:
  using Fields = std::vector<std::string_view>;

  // The `expected` columns help to tell a header from a title.
  static std::unique_ptr<Records> Open(const FileOptions& options,
                                       const std::vector<std::string>& expected);
  virtual ~Records() = default;

  const TextFile& file() const { return *file_; }

  // Some may be empty. A record of JSON may add to them.
  const std::vector<std::string>& columns() const { return columns_; }
  size_t Position(const std::string& column) const;

  // Gives a field for each column, valid until the next call. Returns false at the end.
  // A record with no text is passed over.
  bool Next(Fields& fields);

  virtual bool HasHeader() const = 0;
  virtual bool UsesSemicolons() const = 0;

 protected:
  Records(std::unique_ptr<TextFile> file, const FileOptions& options)
      : file_(std::move(file)), nulls_(options.nulls) {}

  virtual bool Read(Fields& fields) = 0;
  void AddColumn(std::string_view name);

  std::unique_ptr<TextFile> file_;

 private:
  std::vector<std::string> nulls_;
  std::vector<std::string> columns_;
};

}  // namespace harrow::io
