// ORDER BY on text with no type, where DuckDB sorts. As in client/finisher.h, a run guesses the
// order, takes a census of the values, and is made again if that shows the guess to be wrong.
#pragma once

#include <set>

#include "full/run.h"
#include "functions/census.h"

namespace harrow::full {

class Orderings {
 public:
  explicit Orderings(Run& run) : run_(run) {}

  // As Host::MakeSortKeys().
  std::unique_ptr<Calculator> MakeSortKeys(const std::string& id, const std::string& name);

  void BeginRun();

  // Once all values have been seen. Throws RunAgain, or kInvalid if no order is safe.
  void Confirm();

 private:
  struct Ordering {
    std::string name;
    bool numbers_by_value = true;
    bool keeps_dates = false;
    functions::Census census = {};
    std::set<std::string> dates = {};
  };

  class SortKeys;

  Run& run_;
  std::mutex mutex_;  // Guards all below.
  std::map<std::string, Ordering> orderings_;
};

}  // namespace harrow::full
