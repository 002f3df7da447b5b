#include "full/found_keys.h"

#include "full/lessons.h"
#include "functions/number_set.h"
#include "sql/internal_calls.h"

namespace harrow::full {
namespace {

// So many keys are always looked up. Past that, only in a table that dwarfs them, since a look-up
// reads a block where a scan of the column cache takes nanoseconds for a row.
constexpr size_t kAlwaysLookedUp = 10'000;
constexpr size_t kMostLookedUp = 50'000;
constexpr size_t kRowsPerLookUp = 1000;

// Each call to a server carries the keys.
constexpr size_t kMostNumbers = 1 << 20;
constexpr size_t kMostOtherBytes = 2 << 20;

}  // namespace

void FoundKeys::GiveUp() {
  given_up_ = true;
  numbers_ = {};
  others_ = {};
}

void FoundKeys::SortNumbers() {
  const auto [least, greatest] = std::ranges::minmax(numbers_);
  const uint64_t span = static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least);
  if (span / 64 > 4 * numbers_.size()) {
    std::ranges::sort(numbers_);
    numbers_.erase(std::ranges::unique(numbers_).begin(), numbers_.end());
    return;
  }
  // They are dense enough for a bit each.
  std::vector<uint64_t> words(span / 64 + 1);
  for (const int64_t number : numbers_) {
    words[(number - least) / 64] |= uint64_t{1} << (number - least) % 64;
  }
  numbers_.clear();
  for (size_t i = 0; i < words.size(); ++i) {
    for (uint64_t word = words[i]; word != 0; word &= word - 1) {
      numbers_.push_back(least + static_cast<int64_t>(64 * i) + std::countr_zero(word));
    }
  }
}

void FoundKeys::Add(const Lane& keys, size_t rows) {
  const std::lock_guard lock(mutex_);
  shape_ = keys.shape;
  const bool whole = shape_.type == Type::kExact && shape_.scale == 0 && !shape_.wide();
  for (size_t row = 0; row < rows && !given_up_; ++row) {
    if (!keys.valid[row]) {
      if (nulls_match_) GiveUp();
    } else if (whole) {
      numbers_.push_back(keys.units[row]);
    } else {
      const std::string text = ValueToText(View(ShownValue(shape_.type, ValueAt(keys, row))));
      other_bytes_ += others_.insert(text).second ? text.size() : 0;
      if (others_.size() > kMostLookedUp || other_bytes_ > kMostOtherBytes) GiveUp();
    }
  }
  if (numbers_.size() <= 2 * kMostNumbers) return;
  SortNumbers();
  if (numbers_.size() > kMostNumbers) GiveUp();
}

std::optional<Syntax> FoundKeys::Condition(const Syntax& value,
                                           const std::function<bool(const Syntax&)>& narrows) {
  const std::lock_guard lock(mutex_);
  if (given_up_) return {};
  if (numbers_.empty() && others_.empty()) return Syntax{.literal = false};
  Syntax among{Syntax::Kind::kOperator, "in", {value}};
  // Text beside a value of another type is read as that type.
  for (const std::string& text : others_) {
    among.arguments.push_back({.literal = text, .spelling = Syntax::Spelling::kHex});
  }
  if (numbers_.empty()) return among;
  SortNumbers();
  const size_t looked_up = std::clamp(table_rows_ / kRowsPerLookUp, kAlwaysLookedUp, kMostLookedUp);
  among.arguments.push_back({.literal = Decimal{numbers_[0]}});
  if (numbers_.size() > looked_up || !narrows(among)) {
    return sql::Internal("_among", {value, {.literal = functions::PackNumbers(numbers_)}});
  }
  for (const int64_t number : std::span(numbers_).subspan(1)) {
    among.arguments.push_back({.literal = Decimal{number}});
  }
  return among;
}

}  // namespace harrow::full
