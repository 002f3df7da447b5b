#include "base/allowance.h"
#include "base/escape.h"
#include "client/look_up.h"
#include "client/plugin_functions.h"
#include "client/statement.h"
#include "client/unknown_column.h"
#include "column/wire_form.h"
#include "expr/query.h"
#include "protocol/wire.h"
#include "write/checks.h"
#include "write/phases.h"

namespace harrow::write {
namespace {

// The servers give each row's key, then its new values, and then the bytes and the time of each
// cell that is read or written.
struct UpdatePlan {
  sql::Plan plan;
  std::vector<Type> types;        // Of the new values.
  std::vector<pb::Column> cells;  // In the order in which they come.
  std::optional<std::string> absent;
};

UpdatePlan PlanUpdate(const sql::Statement& update, const Destination& destination, Table& table,
                      const client::ReadOptions& options) {
  UpdatePlan made;
  pb::Query& query = *made.plan.request.mutable_query();
  sql::RowBinder rows(table.info(), query);
  sql::Program& program = rows.program();
  if (update.where) query.set_filter(program.Condition(rows.Bind(*update.where)));
  query.add_outputs(program.Input(0, Type::kText).id);
  for (const sql::SelectItem& item : update.items) {
    const sql::Term term = TermFor(destination, made.types.size(), rows, item.value);
    made.types.push_back(term.type);
    query.add_outputs(program.Id(term));
  }
  sql::PlanReach(rows, table.info(), made.plan);
  sql::NoteLooseNames(rows, made.plan);

  // A column that is being set may well be new.
  sql::Plan others = made.plan;
  others.request.mutable_query()->clear_columns();
  for (const pb::Column& column : query.columns()) {
    const auto is_it = std::bind_front(client::SameColumn, std::cref(column));
    if (std::ranges::any_of(made.cells, is_it)) continue;
    made.cells.push_back(expr::ColumnNamed(column.family(), column.qualifier()));
    if (std::ranges::none_of(destination.cells(), is_it, &TargetCell::column)) {
      *others.request.mutable_query()->add_columns() = column;
    }
  }
  made.absent = client::FindAbsentColumn(others, table, options);
  for (const TargetCell& cell : destination.cells()) {
    if (std::ranges::none_of(made.cells, std::bind_front(client::SameColumn, cell.column))) {
      made.cells.push_back(cell.column);
    }
  }
  for (pb::Column column : made.cells) {
    query.add_outputs(program.Input(expr::InputOf(column, query), Type::kText).id);
    column.set_time(true);
    query.add_outputs(program.Input(expr::InputOf(column, query), Type::kExact).id);
  }
  return made;
}

// Turns the rows of pages into changes.
class ChangeMaker {
 public:
  ChangeMaker(const UpdatePlan& update, Destination& destination, Table& table,
              const Context& context, StagedRows& staged)
      : update_(update),
        destination_(destination),
        table_(table),
        context_(context),
        staged_(staged) {
    const pb::Query& query = update.plan.request.query();
    for (const uint32_t output : query.outputs()) {
      vectors_.emplace_back(query.expressions(static_cast<int>(output)).type());
    }
  }

  void Add(const pb::Reply& page) {
    std::vector<KeyRange> doubtful;
    ForEach(page, [&](const RowChange& change) {
      if (MayEmpty(change)) doubtful.push_back(KeyRange::Row(change.row));
    });
    const std::set<std::string, std::less<>> kept = RowsWithOtherCells(Unite(std::move(doubtful)));
    ForEach(page, [&](RowChange& change) {
      if (MayEmpty(change) && !kept.contains(change.row)) {
        AddEmptyRowCell(change.written[0].family, change.row, change.written);
      }
      staged_.Add(change);
    });
  }

 private:
  void ForEach(const pb::Reply& page, const std::function<void(RowChange&)>& visit) {
    std::vector<TypedValue> values(update_.types.size());
    RowChange change;
    for (ByteReader in(page.rows().batches()); !in.empty();) {
      for (const uint16_t row : FirstRows(ReadBatch(in, vectors_))) {
        auto next = vectors_.begin();
        change.row = std::get<std::string_view>(next++->Get(row));
        for (size_t i = 0; i < values.size(); ++i) values[i] = {update_.types[i], next++->Get(row)};
        change.read.clear();
        for (const pb::Column& column : update_.cells) {
          const ValueView bytes = next++->Get(row);
          const ValueView time = next++->Get(row);
          Cell cell{
              .row = change.row, .qualifier = column.qualifier(), .type = CellType::kDeleteColumn};
          if (const auto* ms = std::get_if<Decimal>(&time)) {
            cell = {change.row, column.qualifier(), std::get<std::string_view>(bytes),
                    static_cast<int64_t>(ms->units)};
          }
          change.read.push_back({column.family(), cell});
        }
        try {
          change.written = destination_.CellsOf(change.row, values);
        } catch (const Error& error) {
          Fail(error.code(), "row {}: {}; nothing was written", Quote(change.row), error.what());
        }
        visit(change);
      }
    }
  }

  bool IsSet(std::string_view family, std::string_view qualifier) const {
    return std::ranges::any_of(destination_.cells(), [&](const TargetCell& it) {
      return it.column.family() == family && it.column.qualifier() == qualifier;
    });
  }

  // To set a row's last cells to NULL must not delete the row.
  bool MayEmpty(const RowChange& change) const {
    const auto is_put = [](const Mutation& it) { return it.cell.type == CellType::kPut; };
    return std::ranges::none_of(change.written, is_put) &&
           std::ranges::none_of(change.read, [&](const Mutation& it) {
             return is_put(it) && !IsSet(it.family, it.cell.qualifier);
           });
  }

  std::set<std::string, std::less<>> RowsWithOtherCells(const KeyRanges& rows) const {
    std::set<std::string, std::less<>> found;
    pb::Request cells;
    cells.mutable_query()->set_cell_rows(true);
    for (const uint32_t input : {0U, uint32_t{kCellFamily}, uint32_t{kCellQualifier}}) {
      expr::AddOutput(input, *cells.mutable_query());
    }
    client::Stats unused;
    client::FanOut(table_, cells, rows, client::PageOrder::kAny,
                   client::ReadOptions::Until(context_.options.deadline), unused,
                   [&](const pb::Reply& page) {
                     ForEachTextRow(page.rows().batches(), 3, [&](auto cell) {
                       if (!IsSet(cell[1], cell[2])) found.emplace(cell[0]);
                     });
                     return true;
                   });
    return found;
  }

  const UpdatePlan& update_;
  Destination& destination_;
  Table& table_;
  const Context& context_;
  StagedRows& staged_;
  std::vector<Vector> vectors_;
};

}  // namespace

void StageUpdate(const sql::Statement& given, const Context& context, StagedRows& staged) {
  const client::ReadOptions& options = context.options;
  if (options.time_range) {
    Fail(Code::kUsage, "an UPDATE changes the newest cells, so it takes no --time-range");
  }
  const std::string name = client::TableOf(context.cluster, given);
  if (!options.dry_run) context.confirm("update " + Quote(name));
  const Allowance allowance(options.deadline, options.memory_bytes);
  const std::shared_ptr<Table> table = context.cluster.Open(name);
  const sql::Statement update = client::WithPluginCalls(context.cluster, table->info(), given);
  std::vector<std::string> names;
  std::ranges::transform(update.items, std::back_inserter(names), &sql::SelectItem::label);
  Destination destination(table->info(), names);
  for (size_t i = 0; i < names.size(); ++i) {
    if (!destination.IsInKey(i)) continue;
    Fail(Code::kUnsupported,
         "{} is in the row key, which cannot change; INSERT the new row, and DELETE the old",
         Quote(names[i]));
  }
  CheckWritable(context.cluster, table, destination, false, options);

  UpdatePlan plan = PlanUpdate(update, destination, *table, options);
  const client::Reach reach = client::LookUp(*table, plan.plan, options, context.stats);
  if (reach.by_index) plan.plan.request.set_look_up(true);
  ChangeMaker maker(plan, destination, *table, context, staged);
  client::FanOut(*table, plan.plan.request, reach.ranges, client::PageOrder::kByKey, options,
                 context.stats, [&](const pb::Reply& page) {
                   maker.Add(page);
                   return true;
                 });
  if (plan.absent) context.stats.notes.insert("no row has " + *plan.absent);
  if (options.dry_run) return;
  if (plan.absent && staged.rows() > 0) {
    Fail(Code::kInvalid, "nothing was written: {} rows would change, but no row has {}",
         staged.rows(), *plan.absent);
  }
  const int64_t time_ms = staged.rows() > 0 ? context.cluster.TimeForChanges(name) : 0;
  WidenSavedTypes(destination, table->info(), context);
  staged.Close({context.cluster.Identity(), name, time_ms});
}

}  // namespace harrow::write
