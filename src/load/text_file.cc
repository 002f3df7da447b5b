#include "load/text_file.h"

#include <absl/strings/ascii.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>

#include "base/escape.h"
#include "base/file.h"
#include "base/utf8.h"
#include "print/printer.h"

namespace harrow::load {

std::string_view Trimmed(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

uint64_t CountLineEnds(std::string_view text) {
  uint64_t count = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    count += text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n") ? 1 : 0;
  }
  return count;
}

TextFile::TextFile(const std::string& path, const std::string& encoding)
    : name_(path == "-" ? "the input" : Escape(path)),
      encoding_(encoding),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose),
      buffer_(1 << 20, '\0') {
  if (!file_) FailSystem("open", path);
  std::error_code no_size;
  stored_bytes_ = std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, no_size);
  if (no_size) stored_bytes_ = 0;
  if (!encoding.empty()) {
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(decoder) == -1) {
      Fail(Code::kUsage, "no encoding is called {}; `iconv -l` lists them", Quote(encoding));
    }
    decoder_.reset(decoder);
  }
  Extend();
  if (unread_.starts_with("\xEF\xBB\xBF")) Skip(3);
  if (unread_.starts_with("PK\3\4")) Refuse("this is a zip file or a workbook; save it as CSV");
  if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF") ||
      unread_.substr(0, 4).find('\0') != std::string_view::npos) {
    Refuse("the file is binary, or needs --encoding UTF-16");
  }
}

bool TextFile::IsStoredPlainly() const { return stored_bytes_ > 0 && gzdirect(file_.get()) != 0; }

std::optional<double> TextFile::ShareRead() const {
  if (stored_bytes_ == 0 || unit_ != "line") return {};
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(stored_bytes_);
}

void TextFile::Refuse(uint64_t line, std::string_view problem) const {
  Fail(Code::kInvalid, "{}, {} {}: {}", name_, unit_, line, problem);
}

void TextFile::RefuseSize() const {
  Refuse(fmt::format("the record passes the limit of {} MiB; is a quote left open?",
                     kMaxRecordBytes >> 20));
}

size_t TextFile::Read(char* into, size_t size) {
  const int read = gzread(file_.get(), into, static_cast<unsigned>(size));
  int status = Z_OK;
  const char* problem = gzerror(file_.get(), &status);
  if (status != Z_OK) Fail(Code::kIo, "cannot read {}", Escape(problem));
  return static_cast<size_t>(read);
}

// It stops before a bad character and fails the next time, when that is the first one.
size_t TextFile::Decode(char* into, size_t size) {
  const size_t kept = encoded_.size();
  encoded_.resize(std::max(kept, size));
  encoded_.resize(kept + Read(encoded_.data() + kept, encoded_.size() - kept));
  char* from = encoded_.data();
  size_t left = encoded_.size();
  size_t room = size;
  iconv(decoder_.get(), left > 0 ? &from : nullptr, &left, &into, &room);
  encoded_.erase(0, encoded_.size() - left);
  if (room == size && left > 0) {
    Refuse(next_line_ + CountLineEnds(unread_),
           fmt::format("the text is not {}", Escape(encoding_)));
  }
  return size - room;
}

bool TextFile::Extend() {
  const size_t kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept > buffer_.size() / 2) buffer_.resize(2 * buffer_.size());
  unread_ = {buffer_.data(), kept};
  char* into = buffer_.data() + kept;
  const size_t room = buffer_.size() - kept;
  unread_ = {buffer_.data(), kept + (decoder_ ? Decode(into, room) : Read(into, room))};
  return unread_.size() > kept;
}

bool TextFile::LookAhead() {
  constexpr size_t kEnough = 256 << 10;
  while (unread_.size() < kEnough) {
    if (!Extend()) return true;
  }
  return false;
}

void TextFile::SkipToLine(uint64_t line) {
  for (std::string skipped; next_line_ < line && Peek() != kEnd; skipped.clear()) {
    TakeUntil('\n', skipped);
    TakeLineEnd(nullptr);
  }
}

bool TextFile::BeginRecord() {
  while (TakeLineEnd(nullptr)) {
  }
  if (Peek() == kEnd) return false;
  line_ = next_line_;
  return true;
}

void TextFile::CheckRecord(std::string_view record) const {
  if (Trimmed(record).ends_with(print::kAbandonedResult)) {
    Refuse("the command that wrote this has failed, so it is incomplete");
  }
  if (!IsUtf8(record)) {
    Refuse("the text is not UTF-8; name its encoding, as in --encoding windows-1252");
  }
}

bool TextFile::TakeLineEnd(std::string* into) {
  const int end = Peek();
  if (end != '\r' && end != '\n') return false;
  ++next_line_;
  Skip();
  const bool pair = end == '\r' && Peek() == '\n';
  if (pair) Skip();
  if (into != nullptr) into->append(1, static_cast<char>(end)).append(pair ? "\n" : "");
  return true;
}

}  // namespace harrow::load
