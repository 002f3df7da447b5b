#include "client/listing.h"

namespace harrow::client {

void Listing::Begin(const std::vector<std::string>& labels) {
  for (const std::string& label : labels) fields_.push_back({label});
  any_value_.resize(labels.size());
}

void Listing::Add(const Row& row) {
  // In the order of Value's alternatives.
  constexpr std::array kTypes = {Type::kText, Type::kBoolean, Type::kExact, Type::kReal,
                                 Type::kText};
  for (size_t i = 0; i < row.size(); ++i) {
    if (std::holds_alternative<Null>(row[i])) continue;
    const Type type = kTypes.at(row[i].index());
    fields_[i].type = !any_value_[i] || fields_[i].type == type ? type : Type::kText;
    any_value_[i] = true;
  }
  rows_.push_back(row);
}

std::optional<ResultBatch> Listing::Next() {
  const size_t count = std::min(rows_.size() - next_, kBatchRows);
  if (count == 0) return {};
  while (vectors_.size() < fields_.size()) {
    vectors_.emplace_back(EngineType(fields_[vectors_.size()].type));
  }
  columns_ = ColumnsOf(vectors_);
  for (size_t row = 0; row < count; ++row, ++next_) {
    for (size_t i = 0; i < fields_.size(); ++i) {
      Value& value = rows_[next_][i];
      if (fields_[i].type == Type::kText && !std::holds_alternative<Null>(value)) {
        value = ValueToText(View(value));
      }
      vectors_[i].Set(row, View(value));
    }
  }
  return ResultBatch{columns_, FirstRows(count)};
}

}  // namespace harrow::client
