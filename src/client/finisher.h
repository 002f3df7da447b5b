#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/fan_out.h"
#include "client/result_sink.h"
#include "expr/evaluator.h"
#include "pipeline/row_sorter.h"
#include "sql/planner.h"

namespace harrow::client {

// How one key of an ORDER BY is sorted if it has no type. The values that reach it decide, and they
// are known only at the end. So a pass starts from a guess that is right for a column of numbers
// and for one with none, and is made again if the values show it to be wrong.
struct SortGuess {
  bool numbers_by_value = true;
  bool check_dates = false;  // Every value must reach the client, which checks their order.
};

// The end of a plan: HAVING, the result's own expressions, ORDER BY, OFFSET and LIMIT.
class Finisher {
 public:
  // There is a guess for each key of the plan's order. The sink must have been given the labels.
  Finisher(const sql::Plan& plan, std::vector<SortGuess> guesses, size_t memory_bytes,
           ResultSink& sink);

  std::span<Vector> inputs() { return inputs_; }

  // Each returns false once no more are needed.
  bool AddBatch(size_t rows);  // They are in the inputs.
  bool AddRows(const pb::Reply& page);

  // After the last row: the guesses for another pass, if one is needed. No row has been shown then.
  // Throws kInvalid if a key has no safe order.
  std::optional<std::vector<SortGuess>> Reconsider();

  void Finish(Stats& stats);

 private:
  void AddSome(Rows rows);  // In halves, if they make too much text at once.
  const functions::Census& CensusOf(size_t key) const;
  bool GuessedWrong(size_t key) const {
    return guesses_[key].numbers_by_value && CensusOf(key).mixed();
  }
  bool WantsMore() const;
  void KeepDates(std::span<const Vector* const> keys, Rows rows);
  void EmitSorted();

  // Whether the next row of the result is to be shown.
  bool Pass() { return passed_ < plan_.wanted() && passed_++ >= plan_.offset; }

  const sql::Plan& plan_;
  ResultSink& sink_;
  std::vector<Vector> inputs_;
  expr::Evaluator evaluator_;
  std::vector<SortGuess> guesses_;
  std::vector<functions::Census> from_servers_;  // By key, if pages hold only their top rows.
  std::map<size_t, Sorter> dates_;               // By key.
  std::optional<pipeline::RowSorter> sorter_;
  Row row_;
  uint64_t passed_ = 0;
};

}  // namespace harrow::client
