#pragma once

#include "base/file.h"
#include "full/bridge.h"
#include "load/records.h"

namespace harrow::load {

// A Parquet file or an Arrow stream, which DuckDB reads. Each value becomes its text, and each
// column keeps its type.
class TypedRecords : public Records {
 public:
  static bool IsParquet(std::string_view bytes) { return bytes.starts_with("PAR1\x15"); }

  TypedRecords(std::unique_ptr<TextFile> file, const InputFile& options);

  bool HasHeader() const override { return false; }
  char Separator() const override { return 0; }
  std::map<std::string, pb::Schema::Field> Types() const override;

 private:
  File Seekable();
  template <class Work>
  auto Naming(Work work) const;
  bool Read(Fields& fields) override;

  std::optional<File> bytes_;  // Of Parquet.
  std::unique_ptr<full::Engine> engine_;
  std::unique_ptr<full::LaneTable> rows_;
  std::vector<full::Lane> lanes_;
  size_t count_ = 0;  // Of the lanes' rows.
  size_t next_ = 0;
  std::vector<std::string> texts_;
};

}  // namespace harrow::load
