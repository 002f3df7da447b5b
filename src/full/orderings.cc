#include "full/orderings.h"

namespace harrow::full {

class Orderings::SortKeys : public Calculator {
 public:
  SortKeys(Orderings& all, Ordering& ordering) : all_(all), ordering_(ordering) {}

  void Run(std::span<const Lane> arguments, size_t rows, Lane& out) override {
    const Lane& in = arguments[0];
    out.valid = in.valid;
    functions::Census census;
    for (size_t row = 0; row < rows; ++row) {
      if (!in.valid[row]) continue;
      census.Add(in.texts[row]);
      if (ordering_.numbers_by_value) keys_[row] = functions::NumbersFirstKey(in.texts[row]);
      out.texts[row] = ordering_.numbers_by_value ? keys_[row] : in.texts[row];
    }
    const std::lock_guard lock(all_.mutex_);
    ordering_.census.Merge(census.Serialize());
    for (size_t row = 0; row < rows && ordering_.keeps_dates; ++row) {
      constexpr size_t kEntryBytes = 100;
      if (in.valid[row] && ordering_.dates.emplace(in.texts[row]).second) {
        all_.run_.Hold(kEntryBytes);
      }
    }
  }

 private:
  Orderings& all_;
  Ordering& ordering_;
  std::array<std::string, kLaneRows> keys_;
};

std::unique_ptr<Calculator> Orderings::MakeSortKeys(const std::string& id,
                                                    const std::string& name) {
  const std::lock_guard lock(mutex_);
  return std::make_unique<SortKeys>(*this,
                                    orderings_.try_emplace(id, Ordering{name}).first->second);
}

void Orderings::BeginRun() {
  for (auto& [id, ordering] : orderings_) {
    ordering.census = {};
    ordering.dates.clear();
  }
}

void Orderings::Confirm() {
  using Order = functions::Census::Order;
  for (auto& [id, ordering] : orderings_) {
    if (ordering.census.empty()) continue;
    const Order order = ordering.census.Decide(ordering.name);
    // Where there are no numbers, the keys that put numbers first go by bytes too.
    const bool wrong = order == Order::kByValue
                           ? !ordering.numbers_by_value
                           : ordering.numbers_by_value && ordering.census.mixed();
    if (wrong) ordering.numbers_by_value = !ordering.numbers_by_value;
    if (wrong ||
        (order == Order::kByBytesAtTheEnds && !std::exchange(ordering.keeps_dates, true))) {
      run_.lessons.RunOnceMore();
      throw RunAgain();
    }
    if (order != Order::kByBytesAtTheEnds) continue;
    functions::Census::DateChecker checker(ordering.census, ordering.name);
    for (const std::string& date : ordering.dates) checker.Add(date);
  }
}

}  // namespace harrow::full
