#include "write/staged_rows.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include "base/escape.h"
#include "host/row_spool.h"

namespace harrow::write {
namespace {

constexpr std::string_view kFirstLine = "Harrow's staged rows, format 1\n";
constexpr size_t kRecordHeadBytes = 9;
constexpr char kBatchRecord = 'B';
constexpr char kSealRecord = 'S';
constexpr char kOutcomesRecord = 'O';

uint32_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

void Lock(const File& file) {
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return;
  Fail(Code::kInvalid, "another process is writing the rows of {}", Escape(file.name()));
}

}  // namespace

File CreateKeptFile(std::string_view ending) {
  std::error_code unusable;
  std::filesystem::path folder = std::filesystem::temp_directory_path(unusable);
  if (unusable) Fail(Code::kIo, "the temporary folder cannot be used: {}", unusable.message());
  std::string path = std::filesystem::absolute(folder) / fmt::format("harrow-XXXXXX{}", ending);
  const int descriptor = mkostemps(path.data(), static_cast<int>(ending.size()), O_CLOEXEC);
  if (descriptor < 0) FailSystem("create", path);
  return {descriptor, path};
}

StagedRows::StagedRows(bool named) : file_(named ? CreateKeptFile(".staged") : File::Temporary()) {
  if (named) path_ = file_.name();
  Lock(file_);
  file_.Write(kFirstLine);
  size_ = kFirstLine.size();
}

StagedRows::StagedRows(StagedRows&& other) noexcept
    : file_(std::move(other.file_)),
      path_(std::exchange(other.path_, {})),
      size_(other.size_),
      batches_(std::move(other.batches_)),
      seal_(std::move(other.seal_)),
      outcomes_(std::move(other.outcomes_)) {}

StagedRows::~StagedRows() {
  if (!path_.empty() && (finished_ || !seal_)) unlink(path_.c_str());
}

StagedRows StagedRows::Open(const std::string& path) {
  StagedRows staged(File::Open(path, O_RDWR | O_APPEND), "");
  Lock(staged.file_);
  std::string line;
  staged.file_.ReadAt(0, std::min(staged.file_.Size(), kFirstLine.size()), line);
  if (line != kFirstLine) Fail(Code::kInvalid, "{} holds no rows of a statement", Escape(path));
  staged.ReadRecords();
  if (!staged.seal_) {
    Fail(Code::kInvalid, "{} is damaged, or its statement ended before it wrote anything",
         Escape(path));
  }
  staged.path_ = path;
  return staged;
}

// A kill may have cut the last record short. Its batch is then done again.
void StagedRows::ReadRecords() {
  const uint64_t end = file_.Size();
  std::string head;
  std::string bytes;
  for (size_ = kFirstLine.size(); end - size_ >= kRecordHeadBytes;) {
    file_.ReadAt(size_, kRecordHeadBytes, head);
    const Extent extent{size_ + kRecordHeadBytes, LoadBig<uint32_t>(&head[1])};
    if (extent.size > end - extent.offset) break;
    file_.ReadAt(extent.offset, extent.size, bytes);
    if (Checksum(bytes) != LoadBig<uint32_t>(&head[5])) break;
    size_ = extent.offset + extent.size;
    if (head[0] == kBatchRecord) batches_.push_back(extent);
    if (head[0] == kOutcomesRecord) outcomes_.push_back(bytes);
    if (head[0] != kSealRecord) continue;
    ByteReader in(bytes);
    seal_ = {std::string(in.Delimited()), std::string(in.Delimited()), {}, in.Big<uint64_t>()};
    if (!in.empty()) seal_->time_ms = in.Big<int64_t>();
  }
  if (seal_ && ftruncate(file_.descriptor(), static_cast<off_t>(size_)) != 0) {
    FailSystem("mend", file_.name());
  }
}

StagedRows::Extent StagedRows::Append(char kind, std::string_view bytes) {
  file_.Write(kind + BigBytes<uint32_t>(bytes.size()) + BigBytes<uint32_t>(Checksum(bytes)));
  file_.Write(bytes);
  size_ += kRecordHeadBytes + bytes.size();
  return {size_ - bytes.size(), bytes.size()};
}

void StagedRows::Add(const RowChange& row) {
  constexpr size_t kMostRows = 2000;
  constexpr size_t kMostBytes = 2 << 20;
  AppendDelimited(held_, row.row);
  AppendCells(held_, row.read);
  AppendCells(held_, row.written);
  ++rows_;
  if (++held_rows_ == kMostRows || held_.size() >= kMostBytes) EndBatch();
}

void StagedRows::EndBatch() {
  if (!held_.empty()) batches_.push_back(Append(kBatchRecord, held_));
  held_.clear();
  held_rows_ = 0;
}

void StagedRows::Close(Seal seal) {
  EndBatch();
  seal.rows = rows_;
  std::string bytes;
  AppendDelimited(bytes, seal.place);
  AppendDelimited(bytes, seal.table);
  AppendBig<uint64_t>(bytes, seal.rows);
  if (seal.time_ms) AppendBig<int64_t>(bytes, *seal.time_ms);
  Append(kSealRecord, bytes);
  seal_ = std::move(seal);
}

std::vector<RowChange> StagedRows::Read(size_t batch, std::string& bytes) const {
  file_.ReadAt(batches_[batch].offset, batches_[batch].size, bytes);
  std::vector<RowChange> rows;
  for (ByteReader in(bytes); !in.empty();) {
    RowChange& row = rows.emplace_back(RowChange{in.Delimited()});
    ReadCells(in, row.row, row.read);
    ReadCells(in, row.row, row.written);
  }
  return rows;
}

void StagedRows::AddOutcomes(std::string outcomes) {
  Append(kOutcomesRecord, outcomes);
  outcomes_.push_back(std::move(outcomes));
}

}  // namespace harrow::write
