// The rows of a writing statement, between its two phases. They are in a file, so that a statement
// which fails or is killed while it writes can be finished with the same values.
//
// The file is a line that names it, and then records: a u8 kind, a u32 size, a u32 CRC-32 and the
// bytes. First come batches of rows, then the seal, and then the outcomes of each batch that is
// done.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "host/table_writer.h"

namespace harrow::write {

class StagedRows {
 public:
  struct Seal {
    std::string place;  // The Identity() of the table's host.
    std::string table;
    std::optional<int64_t> time_ms = {};  // That of an UPDATE's cells. An INSERT has none.
    uint64_t rows = 0;
  };

  // A file in the temporary folder. Unless it is `named`, it is gone when this is.
  explicit StagedRows(bool named);
  // One that was left. Throws kInvalid if it is no such file, or another process has it.
  static StagedRows Open(const std::string& path);

  StagedRows(StagedRows&& other) noexcept;
  // Removes the file, unless it is sealed and not finished.
  ~StagedRows();

  // In key order. A row of an INSERT has read nothing.
  void Add(const RowChange& row);
  void Close(Seal seal);

  const Seal& seal() const { return seal_.value(); }
  uint64_t rows() const { return rows_; }
  const std::string& path() const { return path_; }  // Empty if it has no name.

  size_t batches() const { return batches_.size(); }
  // They point into `bytes`.
  std::vector<RowChange> Read(size_t batch, std::string& bytes) const;

  // One for each batch that is done, with a ChangeOutcome for each row.
  const std::vector<std::string>& outcomes() const { return outcomes_; }
  void AddOutcomes(std::string outcomes);

  void Finish() { finished_ = true; }

 private:
  struct Extent {
    uint64_t offset;
    size_t size;
  };

  StagedRows(File file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}
  Extent Append(char kind, std::string_view bytes);
  void EndBatch();
  void ReadRecords();

  File file_;
  std::string path_;
  uint64_t size_ = 0;
  std::vector<Extent> batches_;
  std::optional<Seal> seal_;
  std::vector<std::string> outcomes_;
  bool finished_ = false;

  std::string held_;
  size_t held_rows_ = 0;
  uint64_t rows_ = 0;
};

// A new file in the temporary folder that only this user may read. `ending` is that of its name.
File CreateKeptFile(std::string_view ending);

}  // namespace harrow::write
