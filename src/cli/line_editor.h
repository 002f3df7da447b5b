#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

struct editline;
struct history;

namespace harrow::cli {

// Reads lines from a terminal, with editing, completion, and a history in ~/.harrow_history.
class LineEditor {
 public:
  // Is given the line and the start of a word in it. Gives what may take that word's place.
  using Completer =
      std::function<std::vector<std::string>(std::string_view line, std::string_view word)>;
  enum class Outcome { kLine, kInterrupted, kEnd };

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor() = default;

  Outcome Read(const std::string& prompt, std::string& line);
  void Remember(const std::string& entry);

 private:
  static LineEditor& Of(editline* editor);
  unsigned char Complete();

  Completer completer_;
  std::string prompt_;
  std::string history_path_;
  std::unique_ptr<history, void (*)(history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace harrow::cli
