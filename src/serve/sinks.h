// What a page's cells are fed to, to list them or to run a query on them.
#pragma once

#include "aggregate/group_table.h"
#include "base/retry.h"
#include "pipeline/batch_sink.h"
#include "pipeline/row_sorter.h"
#include "serve/serve.h"

namespace harrow {

class PageLimit {
 public:
  PageLimit(const pb::Request& request, const PageBudget& budget)
      : end_(budget.Start()),
        bytes_(budget.bytes),
        rows_(request.has_wanted_rows() ? request.wanted_rows() : UINT64_MAX) {}

  bool Reached(size_t bytes, uint64_t rows) const {
    return bytes >= bytes_ || rows >= rows_ || end_.passed();
  }

 private:
  Deadline end_;
  size_t bytes_;
  uint64_t rows_;
};

// Lists the visible cells.
class CellLister {
 public:
  CellLister(const Snapshot& snapshot, const PageLimit& limit, pb::Reply& reply)
      : snapshot_(snapshot), limit_(limit), reply_(reply) {}

  void BeginRow(std::string_view) { ++rows_; }

  void Add(size_t family, const Cell& cell) {
    const std::string_view name = snapshot_.families[family].name;
    for (const ValueView& field : std::initializer_list<ValueView>{
             cell.row, name, cell.qualifier, Decimal{cell.timestamp}, cell.value}) {
      AppendValue(*reply_.mutable_rows()->mutable_values(), field);
    }
    reply_.mutable_rows()->set_count(reply_.rows().count() + 1);
  }

  void AddRows(size_t family, std::span<const Cell> cells, size_t) {
    scan::AddEach(family, cells, *this);
  }

  bool Full() const { return limit_.Reached(reply_.rows().values().size(), rows_); }
  void Finish() {}

 private:
  const Snapshot& snapshot_;
  PageLimit limit_;
  pb::Reply& reply_;
  uint64_t rows_ = 0;
};

// Groups the rows of a query, or lists them.
class QueryRunner : public pipeline::BatchSink {
 public:
  QueryRunner(const pb::Query& query, const Snapshot& snapshot, const PageLimit& limit,
              pb::Reply& reply)
      : BatchSink(query, snapshot), limit_(limit), reply_(reply) {
    if (query.grouped()) groups_.emplace(query);
    std::vector<pipeline::RowSorter::Key> keys;
    for (const pb::Query::SortKey& key : query.order()) {
      keys.push_back({key.output(), {key.descending(), key.nulls_first()}});
      if (key.has_numbers_by_value()) keys.back().numbers_by_value = key.numbers_by_value();
    }
    if (!keys.empty()) top_.emplace(std::move(keys), true, SIZE_MAX, query.top());
  }

  bool Full() const override {
    const size_t held = top_ ? top_->sorter().used_bytes() : reply_.rows().values().size();
    return limit_.Reached(groups_ ? groups_->used_bytes() : held, reply_.rows().count());
  }

  void Finish() {
    RunBatch();
    if (groups_) groups_->Save(*reply_.mutable_groups());
    if (top_) {
      top_->ForEach([&](const Sorter::Record& row) {
        reply_.mutable_rows()->mutable_values()->append(row.data);
        reply_.mutable_rows()->set_count(reply_.rows().count() + 1);
        return reply_.rows().count() < query_.top();
      });
      for (const functions::Census& census : top_->censuses()) {
        reply_.mutable_rows()->add_censuses(census.Serialize());
      }
    }
    for (const bool seen : batch_.seen()) reply_.add_column_seen(seen);
    if (query_.skip_bad_cells()) reply_.set_bad_cells(evaluator_.bad_cells());
  }

 private:
  void Take(expr::Selection selection) override {
    if (groups_) return groups_->Add(evaluator_, selection);
    if (top_) return top_->Add(Outputs(selection), query_.outputs_size(), selection.rows);
    for (const std::string_view row : encoder_.Encode(Outputs(selection), selection.rows)) {
      reply_.mutable_rows()->mutable_values()->append(row);
    }
    reply_.mutable_rows()->set_count(reply_.rows().count() + selection.rows.size());
  }

  PageLimit limit_;
  pb::Reply& reply_;
  std::optional<aggregate::GroupTable> groups_;
  std::optional<pipeline::RowSorter> top_;
  RowEncoder encoder_{RowEncoder::Form::kAsItIs};
};

// The same, for a query whose rows are cells.
class CellQueryRunner : public QueryRunner {
 public:
  CellQueryRunner(const pb::Query& query, const Snapshot& snapshot, const PageLimit& limit,
                  pb::Reply& reply)
      : QueryRunner(query, snapshot, limit, reply), snapshot_(snapshot) {}

  void BeginRow(std::string_view) {}

  void Add(size_t family, const Cell& cell) {
    if (batch_.full()) RunBatch();
    batch_.AddAsRow(snapshot_.families[family].name, cell);
  }

  void AddRows(size_t family, std::span<const Cell> cells, size_t) {
    scan::AddEach(family, cells, *this);
  }

 private:
  const Snapshot& snapshot_;
};

}  // namespace harrow
