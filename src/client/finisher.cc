#include "client/finisher.h"

#include "base/allowance.h"

namespace harrow::client {

Finisher::Finisher(const sql::Plan& plan, std::vector<SortGuess> guesses, size_t memory_bytes,
                   const std::vector<functions::Census>& from_servers)
    : plan_(plan),
      inputs_(plan.input_types.begin(), plan.input_types.end()),
      evaluator_(plan.expressions, inputs_),
      guesses_(std::move(guesses)),
      from_servers_(from_servers) {
  if (plan.order.empty()) return;
  std::vector<pipeline::RowSorter::Key> keys;
  memory_bytes /= 1 + std::ranges::count(guesses_, true, &SortGuess::check_dates);
  for (size_t i = 0; i < plan.order.size(); ++i) {
    keys.push_back({plan.fields.size() + i, plan.order[i].order});
    if (!plan.order[i].untyped_name.empty()) {
      keys[i].numbers_by_value = guesses_[i].numbers_by_value;
    }
    if (guesses_[i].check_dates) dates_.try_emplace(i, memory_bytes);
  }
  // Rows come in the order of their keys, which a stable sort keeps for ties. Groups come in none.
  const pb::Query& query = plan.request.query();
  if (query.grouped() && !plan.distinct) tie_breakers_ = query.outputs_size();
  for (size_t i = 0; i < tie_breakers_; ++i) keys.push_back({plan.columns.size() + i});
  sorter_.emplace(std::move(keys), !query.grouped(), memory_bytes,
                  plan.distinct ? UINT64_MAX : plan.wanted());
  for (const ResultField& field : plan.fields) sorted_columns_.emplace_back(EngineType(field.type));
}

// Returns the rows that HAVING keeps.
Rows Finisher::Evaluate(Rows rows) {
  expr::Selection passed{rows, evaluator_.Begin(0).id};
  if (plan_.having) passed = evaluator_.Filter(*plan_.having, passed);
  columns_.clear();
  size_t bytes = 0;
  for (const uint32_t column : plan_.columns) {
    const Vector& values = *columns_.emplace_back(&evaluator_.Evaluate(column, passed));
    if (values.type() != pb::TEXT) continue;
    const auto* text = values.values<std::string_view>();
    const bool* valid = values.valid();
    for (const uint16_t row : passed.rows) bytes += valid[row] ? text[row].size() : 0;
  }
  Allowance::CheckText(2 * bytes);  // A sort keeps keys beside the values.
  return passed.rows;
}

std::optional<Rows> Finisher::Project(BatchReader& input) {
  Allowance::CheckTime();
  if (unevaluated_.empty()) {
    unevaluated_ = FirstRows(input.Read(inputs_));
    step_ = kBatchRows;
    if (unevaluated_.empty()) return {};
  }
  for (;;) {
    const Rows rows = unevaluated_.first(std::min(step_, unevaluated_.size()));
    try {
      const Rows kept = Evaluate(rows);
      unevaluated_ = unevaluated_.subspan(rows.size());
      return kept;
    } catch (const TooMuchText&) {
      if (rows.size() == 1) throw;
      step_ = rows.size() / 2;
    }
  }
}

std::optional<std::vector<SortGuess>> Finisher::Sort(BatchReader& input) {
  while (const std::optional<Rows> rows = Project(input)) {
    for (size_t i = 0; i < tie_breakers_; ++i) columns_.push_back(&inputs_[i]);
    sorter_.value().Add(columns_, plan_.fields.size(), *rows);
    KeepDates(*rows);
    if (plan_.wanted() == 0 || AnyGuessedWrong()) break;
  }
  return Reconsider();
}

bool Finisher::AnyGuessedWrong() const {
  for (size_t key = 0; key < guesses_.size(); ++key) {
    if (GuessedWrong(key)) return true;
  }
  return false;
}

const functions::Census& Finisher::CensusOf(size_t key) const {
  return from_servers_.empty() ? sorter_.value().censuses()[key] : from_servers_.at(key);
}

void Finisher::KeepDates(Rows rows) {
  for (auto& [key, dates] : dates_) {
    const Vector& column = *columns_[plan_.fields.size() + key];
    for (const uint16_t row : rows) {
      if (column.valid()[row]) dates.Add({column.values<std::string_view>()[row], ""});
    }
  }
}

std::optional<std::vector<SortGuess>> Finisher::Reconsider() {
  using Order = functions::Census::Order;
  if (plan_.wanted() == 0) return {};
  std::vector<SortGuess> better = guesses_;
  for (size_t key = 0; key < better.size(); ++key) {
    better[key].numbers_by_value &= !GuessedWrong(key);
  }
  if (AnyGuessedWrong()) return better;  // The pass was cut short, so no census is whole.
  bool again = false;
  for (size_t key = 0; key < better.size(); ++key) {
    const std::string& name = plan_.order[key].untyped_name;
    const functions::Census& census = CensusOf(key);
    if (census.empty()) continue;
    const Order order = census.Decide(name);
    if (order == Order::kByValue && !better[key].numbers_by_value) {
      again = better[key].numbers_by_value = true;  // The table has changed since the last pass.
    } else if (order == Order::kByBytesAtTheEnds && !better[key].check_dates) {
      again = better[key].check_dates = true;
    } else if (order == Order::kByBytesAtTheEnds) {
      functions::Census::DateChecker checker(census, name);
      dates_.at(key).ForEach([&](const Sorter::Record& date) { checker.Add(date.key); });
    }
  }
  return again ? std::optional(better) : std::nullopt;
}

std::optional<Rows> Finisher::ReadSorted() {
  Allowance::CheckTime();
  if (!sorted_) sorted_.emplace(sorter_.value());
  columns_ = ColumnsOf(sorted_columns_);
  const size_t count = sorted_->Read(plan_.wanted() - passed_, sorted_columns_);
  return count > 0 ? std::optional(FirstRows(count)) : std::nullopt;
}

std::optional<ResultBatch> Finisher::Next(BatchReader* input) {
  // Even under LIMIT 0 it reads once, so that a fault in the query shows.
  while (!std::exchange(started_, true) || passed_ < plan_.wanted()) {
    const std::optional<Rows> all = sorter_ ? ReadSorted() : Project(*input);
    if (!all) break;
    const Rows wanted = all->first(std::min<uint64_t>(all->size(), plan_.wanted() - passed_));
    const uint64_t skipped = plan_.offset - std::min(plan_.offset, passed_);
    passed_ += wanted.size();
    if (skipped < wanted.size()) {
      return ResultBatch{Columns(columns_).first(plan_.fields.size()), wanted.subspan(skipped)};
    }
  }
  return {};
}

void Finisher::Rewind() {
  unevaluated_ = {};
  passed_ = 0;
  sorted_.reset();
}

}  // namespace harrow::client
