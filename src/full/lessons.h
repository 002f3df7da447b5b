// What runs of a statement have shown about the types of its values. DuckDB needs a type before any
// row, so Harrow guesses one; when a value does not fit, the statement runs again with a wider one.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "column/result.h"
#include "full/bridge.h"
#include "sql/program.h"

namespace harrow::full {

// Ends a run from which something has been learnt.
class RunAgain : public Error {
 public:
  RunAgain() : Error(Code::kInvalid, "the statement must run again") {}
};

// Safe from several threads.
class Lessons {
 public:
  // `field` has the least that the values will need.
  Typing Guess(const ResultField& field, const sql::TextOrigin& origin, std::string key);

  // Whether some guess is of numbers whose cells may yet prove to have longer fractions.
  bool scales_may_grow() const { return scales_may_grow_; }

  // Copies those rows to the start of the lane. If one does not fit, it learns from all of them and
  // returns false; or, if nothing would hold them, throws kInvalid.
  bool Fit(const Vector& from, Rows rows, const std::string& key, Lane& to);

  // Of a percentile of values with no type, which are taken for numbers until they prove not to be.
  bool IsText(const std::string& key) const;
  void LearnText(const std::string& key);

  // Says that the run must not stand.
  void RunOnceMore() { again_ = true; }
  bool again() const { return again_; }
  void BeginRun() { again_ = false; }

 private:
  struct Lesson {
    int scale = 0;
    bool wide = false;
    bool binary = false;
    bool text = false;

    bool operator==(const Lesson&) const = default;
  };

  Lesson Find(const std::string& key) const;
  void Learn(const std::string& key, const Lesson& more, const std::string& problem);
  bool FitNumbers(const Vector& from, Rows rows, const std::string& key, Lane& to);

  mutable std::mutex mutex_;
  std::map<std::string, Lesson> lessons_;
  std::atomic<bool> again_ = false;
  std::atomic<bool> scales_may_grow_ = false;
};

// The key of a value whose type must not change.
inline constexpr std::string_view kFixedKey;

// Fills the first rows of a vector, whose text then points where the lane's does.
void ToVector(const Lane& from, size_t rows, Vector& to);

ValueView ValueAt(const Lane& lane, size_t row);

}  // namespace harrow::full
