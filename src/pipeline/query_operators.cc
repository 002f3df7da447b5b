#include "pipeline/query_operators.h"

#include "aggregate/page_grouper.h"
#include "column/wire_form.h"
#include "pipeline/row_sorter.h"

namespace harrow::pipeline {
namespace {

void AppendRows(Columns columns, Rows rows, pb::Reply::Rows& reply) {
  AppendBatch(columns, rows, *reply.mutable_batches());
  reply.set_count(reply.count() + rows.size());
}

class ListRows : public Operator {
 public:
  ListRows(size_t max_bytes, uint64_t max_rows, pb::Reply::Rows& reply)
      : max_bytes_(max_bytes), max_rows_(max_rows), reply_(reply) {}

  size_t Take(const Batch& batch) override {
    // A page that has come this far is likely to fill, and need not be copied as it grows.
    if (reply_.batches().size() > max_bytes_ / 16) {
      reply_.mutable_batches()->reserve(max_bytes_ + max_bytes_ / 16);
    }
    AppendRows(batch.Outputs(), batch.rows(), reply_);
    return batch.rows().size();
  }

  bool Full() const override {
    return reply_.batches().size() >= max_bytes_ || reply_.count() >= max_rows_;
  }

 private:
  size_t max_bytes_;
  uint64_t max_rows_;
  pb::Reply::Rows& reply_;
};

class ListTopRows : public Operator {
 public:
  ListTopRows(const pb::Query& query, size_t max_bytes, pb::Reply::Rows& reply)
      : query_(query),
        max_bytes_(max_bytes),
        reply_(reply),
        top_(KeysOf(query), true, SIZE_MAX, query.top()) {}

  size_t Take(const Batch& batch) override {
    const std::vector<const Vector*> outputs = batch.Outputs();
    while (sorted_.size() < outputs.size()) sorted_.emplace_back(outputs[sorted_.size()]->type());
    top_.Add(outputs, outputs.size(), batch.rows());
    return batch.rows().size();
  }

  bool Full() const override { return top_.sorter().used_bytes() >= max_bytes_; }

  void Finish() override {
    RowSorter::Reader reader(top_);
    while (const size_t count = reader.Read(query_.top() - reply_.count(), sorted_)) {
      AppendRows(ColumnsOf(sorted_), FirstRows(count), reply_);
    }
    for (const functions::Census& census : top_.censuses()) reply_.add_censuses(census.Serialize());
  }

 private:
  static std::vector<RowSorter::Key> KeysOf(const pb::Query& query) {
    std::vector<RowSorter::Key> keys;
    for (const pb::Query::SortKey& key : query.order()) {
      keys.push_back({key.output(), {key.descending(), key.nulls_first()}});
      if (key.has_numbers_by_value()) keys.back().numbers_by_value = key.numbers_by_value();
    }
    return keys;
  }

  const pb::Query& query_;
  size_t max_bytes_;
  pb::Reply::Rows& reply_;
  RowSorter top_;
  std::vector<Vector> sorted_;
};

class ListGroups : public Operator {
 public:
  ListGroups(const pb::Query& query, size_t max_bytes, pb::Reply::Groups& reply)
      : grouper_(query), max_bytes_(max_bytes), reply_(reply) {}

  size_t Take(const Batch& batch) override {
    grouper_.Add(batch.evaluator, batch.selection);
    return batch.rows().size();
  }

  bool Full() const override { return grouper_.Fills(max_bytes_); }
  void Finish() override { grouper_.Save(reply_); }

 private:
  aggregate::PageGrouper grouper_;
  size_t max_bytes_;
  pb::Reply::Groups& reply_;
};

}  // namespace

std::unique_ptr<Operator> OperatorFor(const pb::Query& query, size_t max_bytes, uint64_t max_rows,
                                      pb::Reply& reply) {
  if (query.grouped()) {
    return std::make_unique<ListGroups>(query, max_bytes, *reply.mutable_groups());
  }
  pb::Reply::Rows& rows = *reply.mutable_rows();
  if (!query.order().empty()) return std::make_unique<ListTopRows>(query, max_bytes, rows);
  // Rows gain nothing from a larger page, which the JVM and the client must copy several times.
  constexpr size_t kMaxRowBytes = 3 << 20;
  return std::make_unique<ListRows>(std::min(max_bytes, kMaxRowBytes), max_rows, rows);
}

}  // namespace harrow::pipeline
