#include "client/finisher.h"

#include "base/allowance.h"

namespace harrow::client {

Finisher::Finisher(const sql::Plan& plan, std::vector<SortGuess> guesses, size_t memory_bytes,
                   ResultSink& sink)
    : plan_(plan),
      sink_(sink),
      inputs_(plan.input_types.begin(), plan.input_types.end()),
      evaluator_(plan.expressions, inputs_),
      guesses_(std::move(guesses)),
      row_(plan.labels.size()) {
  std::vector<pipeline::RowSorter::Key> keys;
  keys.reserve(plan.order.size());
  memory_bytes /= 1 + std::ranges::count(guesses_, true, &SortGuess::check_dates);
  for (size_t i = 0; i < plan.order.size(); ++i) {
    keys.push_back({row_.size() + i, plan.order[i].order});
    if (!plan.order[i].untyped_name.empty()) {
      keys[i].numbers_by_value = guesses_[i].numbers_by_value;
    }
    if (guesses_[i].check_dates) dates_.try_emplace(i, memory_bytes);
  }
  if (!keys.empty()) {
    sorter_.emplace(std::move(keys), !plan.distinct, memory_bytes,
                    plan.distinct ? UINT64_MAX : plan.wanted());
  }
}

bool Finisher::AddRows(const pb::Reply& page) {
  if (!page.rows().censuses().empty()) from_servers_.resize(guesses_.size());
  for (int i = 0; i < std::min(page.rows().censuses_size(), static_cast<int>(guesses_.size()));
       ++i) {
    from_servers_[i].Merge(page.rows().censuses(i));
  }
  ByteReader in(page.rows().values());
  for (uint64_t left = page.rows().count(); left > 0;) {
    const size_t rows = std::min<uint64_t>(left, kBatchRows);
    for (size_t row = 0; row < rows; ++row) {
      for (Vector& input : inputs_) input.Set(row, ReadValue(in));
    }
    if (!AddBatch(rows)) break;
    left -= rows;
  }
  return WantsMore();
}

bool Finisher::AddBatch(size_t rows) {
  AddSome(FirstRows(rows));
  return WantsMore();
}

void Finisher::AddSome(Rows rows) {
  expr::Selection passed{rows, evaluator_.Begin(0).id};
  std::vector<const Vector*> columns;
  columns.reserve(plan_.columns.size());
  try {
    if (plan_.having) passed = evaluator_.Filter(*plan_.having, passed);
    size_t bytes = 0;
    for (const uint32_t column : plan_.columns) {
      const Vector& values = *columns.emplace_back(&evaluator_.Evaluate(column, passed));
      for (const uint16_t row : values.type() == pb::TEXT ? passed.rows : Rows()) {
        bytes += values.valid()[row] ? values.values<std::string_view>()[row].size() : 0;
      }
    }
    Allowance::CheckText(2 * bytes);  // A sort keeps keys beside the values.
  } catch (const TooMuchText&) {
    if (rows.size() <= 1) throw;
    AddSome(rows.first(rows.size() / 2));
    return AddSome(rows.subspan(rows.size() / 2));
  }
  if (sorter_) sorter_->Add(columns, row_.size(), passed.rows);
  KeepDates(std::span(columns).subspan(row_.size()), passed.rows);
  for (const uint16_t position : sorter_ ? Rows() : passed.rows) {
    if (!Pass()) continue;
    for (size_t i = 0; i < row_.size(); ++i) row_[i] = Own(columns[i]->Get(position));
    sink_.Add(row_);
  }
}

bool Finisher::WantsMore() const {
  for (size_t key = 0; key < guesses_.size(); ++key) {
    if (GuessedWrong(key)) return false;
  }
  return passed_ < plan_.wanted();
}

const functions::Census& Finisher::CensusOf(size_t key) const {
  return from_servers_.empty() ? sorter_->censuses()[key] : from_servers_[key];
}

void Finisher::KeepDates(std::span<const Vector* const> keys, Rows rows) {
  for (auto& [key, dates] : dates_) {
    for (const uint16_t row : rows) {
      if (keys[key]->valid()[row]) dates.Add({keys[key]->values<std::string_view>()[row], ""});
    }
  }
}

std::optional<std::vector<SortGuess>> Finisher::Reconsider() {
  using Order = functions::Census::Order;
  if (!sorter_ || plan_.wanted() == 0) return {};
  std::vector<SortGuess> better = guesses_;
  for (size_t key = 0; key < better.size(); ++key) {
    better[key].numbers_by_value &= !GuessedWrong(key);
  }
  if (!WantsMore()) return better;  // The pass was cut short, so no census is whole.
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

void Finisher::EmitSorted() {
  std::string last_key;
  sorter_->ForEach([&](const Sorter::Record& record) {
    if (plan_.distinct && std::exchange(last_key, record.key) == record.key) return true;
    if (Pass()) {
      ByteReader in(record.data);
      for (Value& value : row_) value = Own(ReadValue(in));
      sink_.Add(row_);
    }
    return passed_ < plan_.wanted();
  });
}

void Finisher::Finish(Stats& stats) {
  if (!sorter_) return;
  EmitSorted();
  stats.bytes_spilled += sorter_->sorter().spilled_bytes();
}

}  // namespace harrow::client
