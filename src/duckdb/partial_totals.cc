#include "duckdb/partial_totals.h"

#include "duckdb/aggregates.h"
#include "duckdb/calls.h"
#include "duckdb/plans.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

using Aggregate = db::BoundAggregateExpression;

// Whether several rows of that child may be replaced by one that stands for them all.
bool KeepsRowsApart(const ScanBelow::Step& step) {
  using enum db::JoinType;
  using enum db::LogicalOperatorType;
  bool is_volatile = false;
  ForEachExpression(*step.op, [&](Bound& it) { is_volatile = is_volatile || it->IsVolatile(); });
  if (is_volatile) return false;
  if (IsOneOf(step.op->type,
              {LOGICAL_AGGREGATE_AND_GROUP_BY, LOGICAL_FILTER, LOGICAL_CROSS_PRODUCT})) {
    return true;
  }
  if (!IsOneOf(step.op->type, {LOGICAL_COMPARISON_JOIN, LOGICAL_ANY_JOIN})) return false;
  const db::JoinType type = step.op->Cast<db::LogicalJoin>().join_type;
  return IsOneOf(type, {INNER, LEFT, RIGHT, OUTER}) ||
         (step.child == 0 ? IsOneOf(type, {SEMI, ANTI, MARK, SINGLE})
                          : IsOneOf(type, {RIGHT_SEMI, RIGHT_ANTI}));
}

bool UsesScan(const ScanNode& node, Bound& expression) {
  bool uses = false;
  ForEachColumn(expression, [&](const db::BoundColumnRefExpression& it, Bound&) {
    uses = uses || node.OutputOf(it) != nullptr;
  });
  return uses;
}

// One grouping, and the scan that is to do a part of it.
class Split {
 public:
  Split(Query& query, db::ClientContext& context, db::LogicalAggregate& grouping,
        const ScanBelow& below)
      : query_(query),
        context_(context),
        grouping_(grouping),
        below_(below),
        node_(below.node),
        scan_(node_.scan()) {}

  // Changes nothing, and says whether it can be done and is worth doing.
  bool Consider() {
    if (!node_.GivesRows() || !std::ranges::all_of(below_.path, KeepsRowsApart) || !Pays()) {
      return false;
    }
    for (Bound& expression : grouping_.expressions) {
      if (!PlanTotal(expression->Cast<Aggregate>())) return false;
    }
    ForEachKeyUse([&](const db::BoundColumnRefExpression& column, Bound&) {
      const full::Output* key = node_.OutputOf(column);
      const auto same = [&](const Syntax& it) { return SameSyntax(it, key->value); };
      if (key != nullptr && std::ranges::none_of(scan_.group_by, same)) {
        scan_.group_by.push_back(key->value);
      }
    });
    const auto is_row_key = [&](const Syntax& it) { return query_.host.TextOf(it) == "rowkey"; };
    if (scan_.group_by.empty() || std::ranges::any_of(scan_.group_by, is_row_key)) return false;
    scan_.grouped = true;
    scan_.order_by.clear();
    scan_.outputs.clear();
    for (const Total& total : totals_) {
      if (total.call) scan_.outputs.push_back({"", *total.call});
    }
    return query_.host.CanRun(scan_);
  }

  // Returns the expressions that give the grouping's aggregates, from those that it now has.
  db::vector<Bound> Apply() {
    scan_.outputs = node_.scan().outputs;
    node_.scan() = scan_;
    db::vector<Bound> before = std::exchange(grouping_.expressions, {});
    db::vector<Bound> results;
    for (size_t i = 0; i < before.size(); ++i) {
      const db::LogicalType type = before[i]->GetReturnType();
      results.push_back(db::BoundCastExpression::AddCastToType(
          context_, Combine(totals_[i], std::move(before[i])), type));
    }
    return results;
  }

 private:
  // What becomes of one aggregate.
  struct Total {
    enum class Way {
      kAsItIs,    // Repeats make no difference to it.
      kInParts,   // The servers work out `call` for each of their groups.
      kWeighted,  // It is of other tables, and each row counts as often as the rows it stands for.
    };

    Way way = Way::kAsItIs;
    std::optional<Syntax> call = {};
  };

  // The servers' groups are no more than the other tables have rows, if each is joined on its key.
  bool Pays() const {
    constexpr double kAlwaysFew = 1000;
    constexpr double kLeastRowsPerGroup = 4;
    double groups = 1;
    for (const ScanBelow::Step& step : below_.path) {
      bool keyed = false;
      ForEachExpression(*step.op, [&](Bound& it) { keyed = keyed || UsesScan(node_, it); });
      if (keyed && IsJoin(*step.op)) {
        groups *= static_cast<double>(LargestSource(*step.op->children[1 - step.child]));
      }
    }
    return groups <= kAlwaysFew ||
           groups * kLeastRowsPerGroup <= static_cast<double>(query_.host.EstimateRows(scan_));
  }

  uint64_t LargestSource(db::LogicalOperator& op) const {
    const std::optional<ScanNode> node = ScanNode::Of(op);
    if (node && node->GivesRows()) return query_.host.EstimateTable(node->scan().mention);
    uint64_t rows = op.children.empty() ? op.EstimateCardinality(context_) : 0;
    for (const Plan& child : op.children) rows = std::max(rows, LargestSource(*child));
    return rows;
  }

  static std::string NameOfFunction(const Aggregate& aggregate) {
    const std::string& name = NameOf(aggregate.Function().GetName());
    return name == "sum_no_overflow" ? "sum" : name;
  }

  bool PlanTotal(Aggregate& aggregate) {
    const std::string name = NameOfFunction(aggregate);
    const bool extreme =
        IsUntypedExtreme(aggregate) || IsOneOf(name, {"min", "max", "bool_and", "bool_or"});
    const bool adds =
        IsOneOf(name, {"sum", "avg", "count", "count_star"}) && !aggregate.IsDistinct();
    auto& arguments = aggregate.GetChildrenMutable();
    const bool known = (extreme || adds) && arguments.size() <= 1 && !aggregate.GetOrderBys() &&
                       CanGive(aggregate.GetReturnType()) &&
                       (extreme || !IsDated(ShapeOf(aggregate.GetReturnType())->type));
    Total& total = totals_.emplace_back();
    if (known && !arguments.empty() && IsOnlyOf(node_, arguments[0])) {
      const std::optional<Syntax> value = Lift(arguments[0], node_.leaf());
      if (value && (!below_.nullable || query_.host.IsNullForNoRow(scan_.mention, *value))) {
        total = {Total::Way::kInParts,
                 IsUntypedExtreme(aggregate)
                     ? sql::Internal(sql::kCensusCall, {*value})
                     : Syntax{Syntax::Kind::kFunction, name == "avg" ? "sum" : name, {*value}}};
        return true;
      }
    }
    if (known && adds && (arguments.empty() || !UsesScan(node_, arguments[0]))) {
      total.way = Total::Way::kWeighted;
    }
    return total.way == Total::Way::kWeighted || extreme || aggregate.IsDistinct();
  }

  // Each column that is used, but for the arguments that the servers are to total.
  void ForEachKeyUse(const std::function<void(db::BoundColumnRefExpression&, Bound&)>& visit) {
    for (const ScanBelow::Step& step : std::span(below_.path).subspan(1)) {
      ForEachExpression(*step.op, [&](Bound& it) { ForEachColumn(it, visit); });
    }
    for (Bound& key : grouping_.groups) ForEachColumn(key, visit);
    for (size_t i = 0; i < totals_.size(); ++i) {
      Bound& filter = grouping_.expressions[i]->Cast<Aggregate>().GetFilterMutable();
      Bound& rest = totals_[i].way == Total::Way::kInParts ? filter : grouping_.expressions[i];
      if (rest) ForEachColumn(rest, visit);
    }
  }

  Bound Part(Syntax call, const db::LogicalType& type, std::string key) const {
    const std::string name = query_.host.TextOf(call);
    return node_.AddColumn({name, std::move(call), {ShapeOf(type).value(), std::move(key)}}, type);
  }

  // How many rows a group stands for. The NULLs of an outer join are one.
  Bound Weight() const {
    Bound count = Part({Syntax::Kind::kFunction, "count", {{Syntax::Kind::kStar}}}, TypeId::BIGINT,
                       "count(*)");
    return below_.nullable ? OrElse(std::move(count), 1) : std::move(count);
  }

  Bound Calculated(Syntax::Kind kind, const std::string& name, db::vector<Bound> operands) const {
    Syntax syntax{kind, name};
    for (const Bound& it : operands) {
      syntax.arguments.push_back(sql::ArgumentAt(syntax.arguments.size(), NameOfValue(*it)));
    }
    return MakeExpression(query_, std::move(syntax), std::move(operands));
  }

  Bound OrElse(Bound count, int64_t other) const {
    return Calculated(
        Syntax::Kind::kFunction, "coalesce",
        ListOf(std::move(count),
               Bound(db::make_uniq<db::BoundConstantExpression>(db::Value::BIGINT(other)))));
  }

  // Adds it to the grouping, and returns a reference.
  Bound Keep(Bound aggregate) {
    const db::LogicalType type = aggregate->GetReturnType();
    const db::Identifier name(NameOfValue(*aggregate));
    const db::ProjectionIndex position =
        db::ColumnBinding::PushExpression(grouping_.expressions, std::move(aggregate));
    return db::make_uniq<db::BoundColumnRefExpression>(
        name, type, db::ColumnBinding(grouping_.aggregate_index, position));
  }

  Bound Over(const std::string& function, Bound parts, const Aggregate& original) {
    auto aggregate = BindOwnAggregate(context_, function, ListOf(std::move(parts)));
    if (original.GetFilter()) aggregate->GetFilterMutable() = original.GetFilter()->Copy();
    return Keep(std::move(aggregate));
  }

  Bound SumOf(const Total& total, Aggregate& original) {
    Bound& value = original.GetChildrenMutable()[0];
    if (!total.call) {
      return Over("sum", Calculated(Syntax::Kind::kOperator, "*", ListOf(value->Copy(), Weight())),
                  original);
    }
    const db::LogicalType type =
        BindOwnAggregate(context_, "sum", ListOf(value->Copy()))->GetReturnType();
    return Over("sum", Part(*total.call, type, node_.KeyOf(value)), original);
  }

  Bound CountOf(const Total& total, const Aggregate& original) {
    Bound counts = total.call ? Part({Syntax::Kind::kFunction, "count", total.call->arguments},
                                     TypeId::BIGINT, "count(*)")
                              : Weight();
    if (!total.call && !original.GetChildren().empty()) {
      auto given = db::make_uniq<db::BoundOperatorExpression>(ExpressionType::OPERATOR_IS_NOT_NULL,
                                                              TypeId::BOOLEAN);
      given->GetChildrenMutable().push_back(original.GetChildren()[0]->Copy());
      counts = db::make_uniq<db::BoundCaseExpression>(
          std::move(given), std::move(counts),
          db::make_uniq<db::BoundConstantExpression>(db::Value::BIGINT(0)));
    }
    return OrElse(Over("sum", std::move(counts), original), 0);
  }

  Bound Combine(const Total& total, Bound expression) {
    auto& original = expression->Cast<Aggregate>();
    const std::string name = NameOfFunction(original);
    if (total.way == Total::Way::kAsItIs) return Keep(std::move(expression));
    if (name.starts_with("count")) return CountOf(total, original);
    if (name == "sum") return SumOf(total, original);
    if (name == "avg") {
      Bound sum = SumOf(total, original);
      return Calculated(Syntax::Kind::kOperator, "/",
                        ListOf(std::move(sum), CountOf(total, original)));
    }
    const std::string key = node_.KeyOf(original.GetChildrenMutable()[0]);
    if (!IsUntypedExtreme(original)) {
      return Over(name, Part(total.call.value(), original.GetReturnType(), key), original);
    }
    TakeCensuses(original, Part(total.call.value(), TypeId::BLOB, "census"));
    return Keep(std::move(expression));
  }

  Query& query_;
  db::ClientContext& context_;
  db::LogicalAggregate& grouping_;
  const ScanBelow& below_;
  const ScanNode& node_;
  full::Scan scan_;
  std::vector<Total> totals_;  // For each of the grouping's aggregates.
};

// Puts a projection on the grouping, which gives the columns that it gave.
void RestoreColumns(db::Optimizer& optimizer, Plan& plan, Plan& op,
                    const db::vector<db::ColumnBinding>& columns, db::vector<Bound> aggregates) {
  auto& grouping = op->Cast<db::LogicalAggregate>();
  db::vector<Bound> values;
  for (const db::ColumnBinding& column : columns) {
    const size_t position = column.column_index.GetIndex();
    if (column.table_index == grouping.aggregate_index) {
      values.push_back(std::move(aggregates[position]));
    } else {
      const bool key = column.table_index == grouping.group_index;
      values.push_back(db::make_uniq<db::BoundColumnRefExpression>(
          key ? grouping.groups[position]->GetReturnType() : TypeId::BIGINT, column));
    }
  }
  Plan projection = db::make_uniq<db::LogicalProjection>(optimizer.binder.GenerateTableIndex(),
                                                         std::move(values));
  projection->SetEstimatedCardinality(op->estimated_cardinality);
  projection->children.push_back(std::move(op));
  op = std::move(projection);
  Rebind(plan, columns, op->GetColumnBindings(), *op);
}

}  // namespace

void PushPartialTotals(Query& query, db::Optimizer& optimizer, Plan& plan) {
  ForEachOperator(plan, [&](Plan& op) {
    if (op->type != OperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY) return;
    const std::vector<ScanBelow> scans = ScansBelow(*op);
    const auto largest = std::ranges::max_element(scans, {}, [&](const ScanBelow& it) {
      return scans.size() > 1 && it.node.GivesRows() ? query.host.EstimateRows(it.node.scan()) : 0;
    });
    if (largest == scans.end()) return;
    Split split(query, optimizer.GetContext(), op->Cast<db::LogicalAggregate>(), *largest);
    if (!split.Consider()) return;
    const db::vector<db::ColumnBinding> columns = op->GetColumnBindings();
    RestoreColumns(optimizer, plan, op, columns, split.Apply());
  });
}

}  // namespace harrow::duck
