#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "column/result.h"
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
  // There is a guess for each key of the plan's order. `from_servers` is empty or, if pages hold
  // only their top rows, has by now the census of each key.
  Finisher(const sql::Plan& plan, std::vector<SortGuess> guesses, size_t memory_bytes,
           const std::vector<functions::Census>& from_servers);

  // A plan with an order needs this first. It returns the guesses for another pass, if one is
  // needed. Throws kInvalid if a key has no safe order.
  std::optional<std::vector<SortGuess>> Sort(BatchReader& input);

  // As in ResultStream. `input` is read only if the plan has no order.
  std::optional<ResultBatch> Next(BatchReader* input);
  void Rewind();

  uint64_t spilled_bytes() const { return sorter_ ? sorter_->sorter().spilled_bytes() : 0; }

 private:
  // Each fills columns_. It may give no rows, and gives nothing at the end.
  std::optional<Rows> Project(BatchReader& input);
  std::optional<Rows> ReadSorted();
  Rows Evaluate(Rows rows);

  const functions::Census& CensusOf(size_t key) const;
  bool GuessedWrong(size_t key) const {
    return guesses_[key].numbers_by_value && CensusOf(key).mixed();
  }
  bool AnyGuessedWrong() const;
  void KeepDates(Rows rows);
  std::optional<std::vector<SortGuess>> Reconsider();

  const sql::Plan& plan_;
  std::vector<Vector> inputs_;
  expr::Evaluator evaluator_;
  Rows unevaluated_;                    // Of the inputs.
  size_t step_ = kBatchRows;            // How many of them to evaluate at once.
  std::vector<const Vector*> columns_;  // Those of the result, then any sort keys.
  uint64_t passed_ = 0;                 // Rows of the result, with those that OFFSET skips.
  bool started_ = false;

  std::vector<SortGuess> guesses_;
  const std::vector<functions::Census>& from_servers_;
  std::map<size_t, Sorter> dates_;  // By key.
  size_t tie_breakers_ = 0;         // Inputs that follow the sort keys.
  std::optional<pipeline::RowSorter> sorter_;
  std::optional<pipeline::RowSorter::Reader> sorted_;
  std::vector<Vector> sorted_columns_;
};

}  // namespace harrow::client
