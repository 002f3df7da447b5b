#pragma once

#include "io/csv_layout.h"
#include "io/records.h"

namespace harrow::io {

class CsvRecords : public Records {
 public:
  CsvRecords(std::unique_ptr<TextFile> file, const FileOptions& options,
             const std::vector<std::string>& expected);

  bool HasHeader() const override { return true; }
  bool UsesSemicolons() const override { return layout_.separator == ';'; }

 private:
  bool Read(Fields& fields) override;
  bool Split(Fields& fields);
  void ReadQuotedField();
  void SkipSpaces();

  CsvLayout layout_;
  std::string record_;  // The fields, each followed by a line feed.
  std::vector<size_t> ends_;
  bool any_record_ = false;
};

}  // namespace harrow::io
