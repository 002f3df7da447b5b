#pragma once

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

struct gzFile_s;

namespace harrow::load {

// Without the ASCII white space at its ends.
std::string_view Trimmed(std::string_view text);

uint64_t CountLineEnds(std::string_view text);

// A file as UTF-8 with no byte-order mark, read one record at a time. Lines end in LF, CRLF or CR.
class TextFile {
 public:
  static constexpr int kEnd = -1;
  static constexpr size_t kMaxRecordBytes = 64 << 20;

  // The file may be gzipped. "-" is the standard input. An empty encoding is UTF-8.
  TextFile(const std::string& path, const std::string& encoding);
  // Only for messages about rows that come from memory. It cannot be read.
  TextFile() : name_("the data"), file_(nullptr, nullptr), unit_("row") {}

  const std::string& name() const { return name_; }

  // How much of the file has been read, unless it is a pipe.
  std::optional<double> ShareRead() const;

  // Whether it is neither a pipe nor gzipped.
  bool IsStoredPlainly() const;

  // For a file that has rows and no lines. Messages then name the row.
  void CountRow() {
    unit_ = "row";
    line_ = next_line_++;
  }

  std::string_view unit() const { return unit_; }

  // Where the last record began, counting from 1.
  uint64_t line() const { return line_; }

  // Throws kInvalid about the last record, or about that line.
  [[noreturn]] void Refuse(std::string_view problem) const { Refuse(line_, problem); }
  [[noreturn]] void Refuse(uint64_t line, std::string_view problem) const;
  [[noreturn]] void RefuseSize() const;

  // What is already in memory: at first, up to a MiB.
  std::string_view ahead() const { return unread_; }

  // Adds to that, which moves it. Returns false if the file has no more.
  bool Extend();

  // Makes sure of a good deal ahead, and returns whether that is all the rest of the file.
  bool LookAhead();

  int Peek() { return unread_.empty() && !Extend() ? kEnd : static_cast<uint8_t>(unread_[0]); }

  // Only for what has been seen.
  void Skip(size_t bytes = 1) { unread_.remove_prefix(bytes); }
  // For a record that has so many line ends within it.
  void SkipRecord(size_t bytes, uint64_t line_ends) {
    Skip(bytes);
    next_line_ += line_ends;
  }
  void SkipToLine(uint64_t line);

  // Passes over blank lines, and returns false at the end.
  bool BeginRecord();
  void CheckRecord(std::string_view record) const;

  bool TakeLineEnd(std::string* into);

  // Takes text up to a line end or that byte.
  void TakeUntil(char stop, std::string& into) {
    while (Peek() != kEnd) {
      const auto* end = std::ranges::find_if(
          unread_, [&](char c) { return c == stop || c == '\n' || c == '\r'; });
      into.append(unread_.begin(), end);
      unread_ = {end, unread_.end()};
      if (!unread_.empty() || into.size() > kMaxRecordBytes) break;
    }
    if (into.size() > kMaxRecordBytes) RefuseSize();
  }

 private:
  size_t Read(char* into, size_t size);
  size_t Decode(char* into, size_t size);

  std::string name_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> decoder_{nullptr, iconv_close};
  std::string encoded_;
  std::string buffer_;
  std::string_view unread_;
  uint64_t stored_bytes_ = 0;
  std::string_view unit_ = "line";
  uint64_t line_ = 1;
  uint64_t next_line_ = 1;
};

}  // namespace harrow::load
