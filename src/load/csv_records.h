#pragma once

#include "load/csv_header.h"
#include "load/csv_layout.h"
#include "load/csv_quoting.h"
#include "load/records.h"

namespace harrow::load {

class CsvRecords : public Records {
 public:
  CsvRecords(std::unique_ptr<TextFile> file, const InputFile& options,
             const std::vector<std::string>& expected);

  bool HasHeader() const override { return true; }
  char Separator() const override { return dialect_.separator; }

 private:
  CsvDialect FindDialect(const std::vector<std::string>& expected);
  void ReadHeader(const std::vector<std::string>& expected);
  void CheckFirstLine(const std::vector<std::string>& expected);
  SampledRecords SampleRecords();
  void AddColumns(const std::vector<std::string>& names);

  bool Read(Fields& fields) override;
  // Takes the next record into record_. Returns false at the end.
  bool Split();
  CsvRecord::Outcome SplitAhead();
  bool IsMissing(const CsvRecord::Field& field) const;

  bool own_output_;  // Nothing about it need be guessed.
  CsvDialect dialect_;
  QuotingChoice quoting_;
  CsvRecord record_;
  std::vector<std::string> header_;  // As it is in the file.
  bool quotes_all_text_ = false;     // As R does, which writes NA without them.
  bool any_record_ = false;
};

}  // namespace harrow::load
