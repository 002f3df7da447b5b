// Finds the rows of totals that spreadsheets and reports put among their data.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace harrow::load {

class TotalsWatch {
 public:
  // Is given each record in turn. `is_last` is asked only if it matters.
  bool IsTotals(std::span<const std::string_view> fields, const std::function<bool()>& is_last);

 private:
  struct Sum {
    double total = 0;
    size_t count = 0;
  };

  // Whether some number of the record is the sum of at least so many above it.
  bool AddsUp(size_t least_count) const;

  std::vector<double> numbers_;  // Of the record, with NaN for any other field.
  std::vector<Sum> all_;
  std::vector<Sum> section_;  // Since the last row of totals.
  size_t rows_ = 0;
};

}  // namespace harrow::load
