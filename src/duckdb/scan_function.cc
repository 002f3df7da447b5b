#include "duckdb/scan_function.h"

#include <duckdb/storage/statistics/node_statistics.hpp>

#include "duckdb/calls.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

// DuckDB reads a scan's first column when it needs only its rows. So that is one which costs
// nothing.
constexpr db::column_t kNoColumn = 0;

full::Output NoColumn() { return {"row", {.literal = true}, {{Type::kBoolean}}}; }

struct ScanData : db::TableFunctionData {
  db::unique_ptr<db::FunctionData> Copy() const override { return db::make_uniq<ScanData>(*this); }
  bool Equals(const db::FunctionData& other) const override { return this == &other; }

  Query* query = nullptr;
  full::Scan scan;  // Once it is prepared, output i is column i.
  bool prepared = false;
  std::map<db::column_t, uint64_t> distinct_counts;
};

ScanData& DataOf(const db::LogicalGet& get) { return get.bind_data->Cast<ScanData>(); }

full::Scan Narrowed(const ScanData& data, const db::vector<db::ColumnIndex>& columns) {
  full::Scan scan = data.scan;
  scan.outputs.clear();
  for (const db::ColumnIndex& column : columns) {
    if (column.GetPrimaryIndex() != kNoColumn) {
      scan.outputs.push_back(data.scan.outputs[column.GetPrimaryIndex()]);
    }
  }
  return scan;
}

// The scan's threads take turns at one reader.
struct Reading : db::GlobalTableFunctionState {
  db::idx_t MaxThreads() const override { return ordered ? 1 : MAX_THREADS; }

  bool ordered = false;
  std::vector<bool> given;  // By column of a chunk: whether a lane fills it.
  std::mutex mutex;
  std::unique_ptr<full::LaneReader> reader;
  std::vector<Lane> lanes;
  std::exception_ptr failure;
};

db::unique_ptr<db::FunctionData> BindScan(db::ClientContext& context,
                                          db::TableFunctionBindInput& input,
                                          db::vector<db::LogicalType>& types,
                                          db::vector<db::Identifier>& names) {
  auto data = db::make_uniq<ScanData>();
  data->query = &Query::Of(context);
  const auto mention = input.inputs[0].GetValue<uint64_t>();
  if (mention >= data->query->mentions.size()) throw db::BinderException("there is no such table");
  data->scan = data->query->mentions[mention];
  for (const full::Output& output :
       std::span(data->scan.outputs).first(data->query->star_sizes[mention])) {
    types.push_back(TypeFor(output.typing.shape));
    names.emplace_back(output.name);
  }
  return data;
}

db::virtual_column_map_t HiddenColumns(db::ClientContext&,
                                       db::optional_ptr<db::FunctionData> bound) {
  const auto& data = bound->Cast<ScanData>();
  db::virtual_column_map_t hidden;
  for (size_t i = data.query->star_sizes[data.scan.mention];
       i < data.scan.outputs.size() && !data.prepared; ++i) {
    const full::Output& output = data.scan.outputs[i];
    hidden[db::VIRTUAL_COLUMN_START + i] = {db::Identifier(output.name),
                                            TypeFor(output.typing.shape)};
  }
  return hidden;
}

db::unique_ptr<db::GlobalTableFunctionState> StartScan(db::ClientContext&,
                                                       db::TableFunctionInitInput& input) {
  const auto& data = input.bind_data->Cast<ScanData>();
  const full::Scan scan = Narrowed(data, input.column_indexes);
  auto reading = db::make_uniq<Reading>();
  reading->ordered = !scan.order_by.empty() || scan.limited();
  for (const db::column_t column : input.column_ids) reading->given.push_back(column != kNoColumn);
  for (const full::Output& output : scan.outputs) reading->lanes.emplace_back(output.typing.shape);
  reading->reader = data.query->host.Read(scan);
  return reading;
}

void ReadChunk(Reading& reading, db::DataChunk& chunk) {
  size_t rows = 0;
  while (rows + full::kLaneRows <= STANDARD_VECTOR_SIZE) {
    const size_t count = reading.reader->Read(reading.lanes);
    if (count == 0) break;
    for (size_t column = 0, lane = 0; column < reading.given.size(); ++column) {
      if (reading.given[column]) WriteLane(reading.lanes[lane++], count, chunk.data[column], rows);
    }
    rows += count;
  }
  for (size_t column = 0; column < reading.given.size(); ++column) {
    if (!reading.given[column]) {
      std::fill_n(db::FlatVector::GetDataMutable<bool>(chunk.data[column]), rows, true);
    }
  }
  chunk.SetChildCardinality(rows);
}

void RunScan(db::ClientContext&, db::TableFunctionInput& input, db::DataChunk& chunk) {
  auto& reading = input.global_state->Cast<Reading>();
  const std::lock_guard lock(reading.mutex);
  if (reading.failure) std::rethrow_exception(reading.failure);
  try {
    Guarded([&] { ReadChunk(reading, chunk); });
  } catch (...) {
    reading.failure = std::current_exception();
    throw;
  }
}

db::unique_ptr<db::NodeStatistics> CountRows(db::ClientContext&, const db::FunctionData* bound) {
  const auto& data = bound->Cast<ScanData>();
  if (!data.query->has_joins) return nullptr;
  return db::make_uniq<db::NodeStatistics>(
      Guarded([&] { return data.query->host.EstimateRows(data.scan); }));
}

db::unique_ptr<db::BaseStatistics> ColumnStatistics(db::ClientContext&,
                                                    const db::FunctionData* bound,
                                                    db::column_t column) {
  const auto& data = bound->Cast<ScanData>();
  const auto count = data.distinct_counts.find(column);
  if (count == data.distinct_counts.end()) return nullptr;
  db::BaseStatistics statistics =
      db::BaseStatistics::CreateUnknown(TypeFor(data.scan.outputs[column].typing.shape));
  statistics.SetDistinctCount(count->second);
  return statistics.ToUnique();
}

// The first place, in the order of writing, of any of Harrow's conditions inside it.
size_t RankOf(const Bound& condition) {
  size_t rank = SIZE_MAX;
  db::ExpressionIterator::VisitExpression<db::BoundFunctionExpression>(
      *condition, [&](const auto& it) {
        if (const Call* call = CallOf(it)) rank = std::min(rank, call->rank);
      });
  return rank;
}

}  // namespace

std::optional<ScanNode> ScanNode::Of(db::LogicalOperator& op) {
  if (op.type != OperatorType::LOGICAL_GET) return {};
  auto& get = op.Cast<db::LogicalGet>();
  return get.function.GetName() == kScanFunction ? std::optional(ScanNode(get)) : std::nullopt;
}

full::Scan& ScanNode::scan() const { return DataOf(*get_).scan; }

void ScanNode::Prepare() const {
  if (std::exchange(DataOf(*get_).prepared, true)) return;
  std::vector<full::Output>& outputs = scan().outputs;
  outputs.insert(outputs.begin(), NoColumn());
  for (db::ColumnIndex& column : get_->GetMutableColumnIds()) {
    column = db::ColumnIndex(1 + column.GetPrimaryIndex() % db::VIRTUAL_COLUMN_START);
  }
  get_->virtual_columns.clear();
  get_->returned_types.clear();
  get_->names.clear();
  for (const full::Output& output : outputs) {
    get_->returned_types.push_back(TypeFor(output.typing.shape));
    get_->names.emplace_back(output.name);
  }
}

const full::Output* ScanNode::OutputOf(const db::Expression& expression) const {
  const auto* column = As<db::BoundColumnRefExpression>(expression);
  if (column == nullptr || column->Binding().table_index != get_->table_index) return nullptr;
  if (get_->GetColumnIds().empty()) return &scan().outputs[kNoColumn];
  return &scan().outputs[get_->GetColumnIndex(column->Binding()).GetPrimaryIndex()];
}

Leaf ScanNode::leaf() const {
  return [node = *this](Bound& expression) {
    const full::Output* output = node.OutputOf(*expression);
    return output != nullptr ? std::optional(output->value) : std::nullopt;
  };
}

std::string ScanNode::KeyOf(Bound& expression) const {
  if (const Call* call = CallOf(*expression)) return call->typing.key;
  if (const full::Output* output = OutputOf(*expression)) return output->typing.key;
  return db::BoundCastExpression::IsCast(*expression) ? KeyOf(Uncast(expression))
                                                      : expression->ToString();
}

std::optional<full::Output> ScanNode::LiftOutput(Bound& expression) const {
  std::optional<Syntax> value =
      CanGive(expression->GetReturnType()) ? Lift(expression, leaf()) : std::nullopt;
  if (!value) return {};
  return full::Output{NameOfValue(*expression),
                      std::move(*value),
                      {ShapeOf(expression->GetReturnType()).value(), KeyOf(expression)}};
}

Bound ScanNode::AddColumn(const full::Output& output, const db::LogicalType& type) const {
  std::vector<full::Output>& outputs = scan().outputs;
  size_t column = 1;
  while (column < outputs.size() && !(get_->returned_types[column] == type &&
                                      SameSyntax(outputs[column].value, output.value))) {
    ++column;
  }
  if (column == outputs.size()) {
    outputs.push_back(output);
    get_->returned_types.push_back(type);
    get_->names.emplace_back(output.name);
  }
  db::ProjectionIndex position = get_->TryGetProjectionIndex(column);
  if (!position.IsValid()) position = get_->AddColumnId(column);
  return db::make_uniq<db::BoundColumnRefExpression>(
      get_->names[column], type, db::ColumnBinding(get_->table_index, position));
}

void ScanNode::Replace(full::Scan replacement, db::vector<db::LogicalType> types) const {
  replacement.outputs.insert(replacement.outputs.begin(), NoColumn());
  types.insert(types.begin(), TypeId::BOOLEAN);
  scan() = std::move(replacement);
  DataOf(*get_).distinct_counts.clear();
  get_->returned_types = std::move(types);
  get_->names.clear();
  get_->ClearColumnIds();
  get_->projection_ids.clear();
  for (const full::Output& output : scan().outputs) {
    if (!get_->names.empty()) get_->AddColumnId(get_->names.size());
    get_->names.emplace_back(output.name);
  }
}

full::Scan ScanNode::Pruned() const { return Narrowed(DataOf(*get_), get_->GetColumnIds()); }

void ScanNode::SetDistinctCount(db::ColumnBinding column, uint64_t count) const {
  DataOf(*get_).distinct_counts[get_->GetColumnIndex(column).GetPrimaryIndex()] = count;
}

void PushConditions(const ScanNode& node, db::vector<Bound>& conditions) {
  if (node.scan().limited()) return;
  std::ranges::stable_sort(conditions, {}, RankOf);
  full::Scan scan = node.Pruned();
  std::vector<Syntax>& list = scan.grouped ? scan.having : scan.where;
  std::vector<size_t> taken;
  for (size_t i = 0; i < conditions.size(); ++i) {
    std::optional<Syntax> condition = Lift(conditions[i], node.leaf());
    if (!condition) continue;
    const auto same = [&](const Syntax& it) { return SameSyntax(it, *condition); };
    if (std::ranges::none_of(list, same)) list.push_back(std::move(*condition));
    taken.push_back(i);
  }
  scan.outputs.clear();
  if (taken.empty() || !DataOf(node.get()).query->host.CanRun(scan)) return;
  node.scan().where = std::move(scan.where);
  node.scan().having = std::move(scan.having);
  for (const size_t i : taken) conditions[i].reset();
  std::erase(conditions, nullptr);
}

bool CanGive(const db::LogicalType& type) {
  using enum db::LogicalTypeId;
  return ShapeOf(type) && !type.IsJSONType() &&
         !IsOneOf(type.id(), {FLOAT, UBIGINT, TIMESTAMP_SEC, TIMESTAMP_MS, TIMESTAMP_NS});
}

void RegisterScanFunction(db::ExtensionLoader& loader) {
  db::TableFunction function(kScanFunction, {db::LogicalType::BIGINT}, RunScan, BindScan,
                             StartScan);
  function.projection_pushdown = true;
  function.get_virtual_columns = HiddenColumns;
  function.cardinality = CountRows;
  function.statistics = ColumnStatistics;
  function.pushdown_complex_filter = [](db::ClientContext&, db::LogicalGet& get, db::FunctionData*,
                                        db::vector<Bound>& conditions) {
    Guarded([&] { PushConditions(ScanNode::Of(get).value(), conditions); });
  };
  function.SetSerializeCallback([](db::Serializer& out,
                                   const db::optional_ptr<db::FunctionData> data,
                                   const db::BoundTableFunction&) {
    Query::Save(out, *data, *data->Cast<ScanData>().query);
  });
  function.SetDeserializeCallback(
      [](db::Deserializer& in, db::BoundTableFunction&) { return Query::Restore(in); });
  loader.RegisterFunction(function);
}

}  // namespace harrow::duck
