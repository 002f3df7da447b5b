#include "print/buffered_printer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>

#include "base/file.h"

namespace harrow::print {
namespace {

constexpr std::array kEndingSignals = {SIGHUP, SIGINT, SIGTERM};

std::atomic<const std::string*> mark_for_signal = nullptr;

void EndWithMark(int signal) {
  alarm(1);  // The reader may never make room for it.
  if (const std::string* mark = mark_for_signal) {
    std::ignore = write(STDOUT_FILENO, mark->data(), mark->size());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void ReplaceHandlers(void (*from)(int), void (*to)(int)) {
  for (const int signal : kEndingSignals) {
    struct sigaction present {};
    if (sigaction(signal, nullptr, &present) == 0 && present.sa_handler == from) {
      std::signal(signal, to);
    }
  }
}

// A pipe takes a small write whole or not at all, so even SIGKILL cannot move the end of a piece.
size_t PieceBytes() {
  struct stat output {};
  return fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode) ? PIPE_BUF : 64 << 10;
}

}  // namespace

BufferedPrinter::BufferedPrinter()
    : to_terminal_(isatty(STDOUT_FILENO) != 0), piece_bytes_(PieceBytes()) {
  SetAbandonMark("", false);
}

BufferedPrinter::~BufferedPrinter() {
  if (mark_for_signal != &mark_) return;
  ReplaceHandlers(EndWithMark, SIG_DFL);
  mark_for_signal = nullptr;
}

// The line feed at its front ends a row that a signal has cut short.
void BufferedPrinter::SetAbandonMark(std::string_view start, bool even_if_empty) {
  mark_ = fmt::format("\n{}{}\n", start, kAbandonedResult);
  needs_mark_ = even_if_empty && !to_terminal_;
}

void BufferedPrinter::Write(std::string_view row, size_t broken_at) {
  if (to_terminal_) broken_at = 0;
  // A piece that could not end inside a row waits for this one, if this has a place for it.
  if (!buffer_.empty() && buffer_.size() + row.size() > piece_bytes_ &&
      (cut_ > 0 || broken_at == 0)) {
    needs_mark_ = !to_terminal_;
    if (needs_mark_ && mark_for_signal.exchange(&mark_) == nullptr) {
      ReplaceHandlers(SIG_DFL, EndWithMark);
    }
    Flush(cut_ > 0 ? cut_ : buffer_.size());
    owed_ = std::exchange(cut_row_rest_, 0);
    cut_ = 0;
  }
  if (broken_at > 0) {
    cut_ = buffer_.size() + broken_at;
    cut_row_rest_ = row.size() - broken_at;
  }
  buffer_ += row;
}

void BufferedPrinter::End() { Flush(buffer_.size()); }

void BufferedPrinter::Abandon() noexcept {
  if (!needs_mark_) return;
  std::fwrite(buffer_.data(), 1, owed_, stdout);
  std::fwrite(mark_.data() + 1, 1, mark_.size() - 1, stdout);
  std::fflush(stdout);
}

void BufferedPrinter::Flush(size_t size) {
  before_output_();
  if (std::fwrite(buffer_.data(), 1, size, stdout) != size || std::fflush(stdout) != 0) {
    needs_mark_ = false;
    FailSystem("write", "the output");
  }
  buffer_.erase(0, size);
}

}  // namespace harrow::print
