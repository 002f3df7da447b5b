#include "client/star.h"

#include "base/escape.h"
#include "client/deferred.h"
#include "column/wire_form.h"
#include "sql/sql_text.h"

namespace harrow::client {
namespace {

constexpr size_t kMaxStarColumns = 1000;

std::string UnexpectedProblem(const pb::Column& column) {
  return fmt::format(
      "* was taken from a sample of the table, which lacks the column {}:{} of a later row; list "
      "the columns, or DECLARE them, or read FROM cells(table)",
      Escape(sql::SqlName(column.family())), Escape(sql::SqlName(column.qualifier())));
}

// Reads the first rows of a result ahead, so that a fault among them shows before any is given.
class ReadAhead : public ResultStream {
 public:
  explicit ReadAhead(std::unique_ptr<ResultStream> result) : result_(std::move(result)) {
    constexpr size_t kMaxHeldBytes = 4 << 20;
    while (held_.size() < kMaxHeldBytes) {
      const std::optional<ResultBatch> batch = result_->Next();
      if (!batch) break;
      AppendBatch(batch->columns, batch->rows, held_);
    }
    unread_ = ByteReader(held_);
    for (const ResultField& field : fields()) vectors_.emplace_back(EngineType(field.type));
    columns_ = ColumnsOf(vectors_);
  }

  const std::vector<ResultField>& fields() const final { return result_->fields(); }

  std::optional<ResultBatch> Next() override {
    if (unread_.empty()) return result_->Next();
    return ResultBatch{columns_, FirstRows(ReadBatch(unread_, vectors_))};
  }

  bool CanRewind() const override { return result_->CanRewind(); }

  void Rewind() override {
    unread_ = ByteReader("");
    result_->Rewind();
  }

 private:
  std::unique_ptr<ResultStream> result_;
  std::string held_;
  ByteReader unread_{""};
  std::vector<Vector> vectors_;
  std::vector<const Vector*> columns_;
};

}  // namespace

UnexpectedColumns::UnexpectedColumns(std::vector<pb::Column> columns)
    : Error(Code::kInvalid, UnexpectedProblem(columns[0])), columns_(std::move(columns)) {}

void UnexpectedColumns::AddTo(TableInfo& table) const {
  for (const pb::Column& it : columns_) table.sampled.value().emplace(it.family(), it.qualifier());
  CheckStarWidth(table);
}

bool HasColumnList(const TableInfo& table) {
  return !table.schema.fields().empty() || !table.declaration().empty();
}

TableInfo WithSample(Table& table, const ReadOptions& options,
                     const std::function<void(const SampledCell&)>& visit) {
  constexpr size_t kPlaces = 3;
  TableInfo info = table.info();
  if (HasColumnList(info)) return info;
  auto& columns = info.sampled.emplace();
  ReadOptions quiet = options;
  quiet.watch = {};
  SampleCells(table, kPlaces, quiet, [&](const SampledCell& cell) {
    if (columns.size() <= kMaxStarColumns) columns.emplace(cell.family, cell.qualifier);
    if (visit) visit(cell);
  });
  return info;
}

void CheckStarWidth(const TableInfo& table) {
  if (!table.sampled || table.sampled->size() <= kMaxStarColumns) return;
  Fail(
      Code::kInvalid,
      "* would stand for more than the limit of {} columns; FROM cells({}) has a row for each cell",
      kMaxStarColumns, Escape(sql::SqlName(table.name)));
}

std::unique_ptr<ResultStream> RunWithStar(std::shared_ptr<Table> table, TableInfo info,
                                          sql::Statement select, const ReadOptions& options,
                                          Stats& stats) {
  return std::make_unique<Deferred>([table = std::move(table), info = std::move(info),
                                     select = std::move(select), &options, &stats]() mutable {
    for (const uint64_t bad_cells = stats.bad_cells;; stats.bad_cells = bad_cells) {
      try {
        return std::make_unique<ReadAhead>(
            RunPlan(table, sql::MakePlan(select, info), options, stats));
      } catch (const UnexpectedColumns& unexpected) {
        unexpected.AddTo(info);
      }
    }
  });
}

}  // namespace harrow::client
