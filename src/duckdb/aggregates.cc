#include "duckdb/aggregates.h"

#include <duckdb/catalog/catalog_entry/aggregate_function_catalog_entry.hpp>
#include <duckdb/execution/expression_executor.hpp>

#include "duckdb/calls.h"
#include "duckdb/types.h"

namespace harrow::duck {
namespace {

using Slot = full::Fold::Slot;

// Those for which DuckDB's own serves.
bool IsShared(const std::string& name) {
  return IsOneOf(name, {"sum", "avg", "bool_and", "bool_or"});
}

bool IsSpread(const std::string& name) {
  return IsOneOf(name, {"var_pop", "var_samp", "stddev_pop", "stddev_samp", "covar_pop",
                        "covar_samp", "corr"});
}

struct Folding : db::FunctionData {
  db::unique_ptr<db::FunctionData> Copy() const override { return db::make_uniq<Folding>(*this); }
  bool Equals(const db::FunctionData& other) const override {
    return SameSyntax(call, other.Cast<Folding>().call) && shapes == other.Cast<Folding>().shapes;
  }

  Query* query = nullptr;
  Syntax call;
  std::vector<Shape> shapes;
  std::shared_ptr<full::Fold> fold;
};

std::vector<Slot*> SlotsOf(const db::Vector& states, size_t count) {
  db::UnifiedVectorFormat format;
  states.ToUnifiedFormat(format);
  std::vector<Slot*> slots(count);
  for (size_t i = 0; i < count; ++i) {
    slots[i] = reinterpret_cast<Slot* const*>(format.data)[format.sel->get_index(i)];
  }
  return slots;
}

void AddRows(db::Vector* inputs, db::AggregateInputData& input, db::idx_t, db::Vector& states,
             db::idx_t count) {
  const auto& folding = input.bind_data->Cast<Folding>();
  const std::vector<Slot*> slots = SlotsOf(states, count);
  Guarded([&] {
    LaneCutter(folding.shapes).Cut(inputs, count, [&](auto lanes, size_t first, size_t rows) {
      folding.fold->Add(lanes, std::span(slots).subspan(first, rows));
    });
  });
}

void MergeStates(db::Vector& from, db::Vector& into, db::AggregateInputData& input,
                 db::idx_t count) {
  const std::vector<Slot*> sources = SlotsOf(from, count);
  const std::vector<Slot*> targets = SlotsOf(into, count);
  Guarded([&] {
    for (size_t i = 0; i < count; ++i) {
      input.bind_data->Cast<Folding>().fold->Merge(*sources[i], *targets[i]);
    }
  });
}

void FinishStates(db::Vector& states, db::AggregateFinalizeInputData& input, db::Vector& result,
                  db::idx_t count, db::idx_t offset) {
  full::Fold& fold = *input.bind_data->Cast<Folding>().fold;
  const std::vector<Slot*> slots = SlotsOf(states, count);
  Lane lane(fold.typing().shape);
  std::string text;
  for (size_t first = 0; first < count; first += full::kLaneRows) {
    const size_t rows = std::min(full::kLaneRows, count - first);
    Guarded([&] { fold.Finish(std::span(slots).subspan(first, rows), lane, text); });
    WriteLane(lane, rows, result, offset + first);
  }
}

class AggregateBinder {
 public:
  explicit AggregateBinder(db::BindAggregateFunctionInput& input)
      : context_(input.GetClientContext()),
        query_(Query::Of(context_)),
        function_(input.GetBoundFunction()),
        arguments_(input.GetArguments()),
        name_(NameOf(function_.GetName()).substr(AggregateFunctionFor("").size())) {}

  db::unique_ptr<db::FunctionData> Bind() {
    for (Bound& argument : arguments_) {
      if (argument->GetReturnType().id() != TypeId::SQLNULL) continue;
      argument =
          db::BoundCastExpression::AddCastToType(context_, std::move(argument), TypeId::VARCHAR);
    }
    const auto foreign = [](const Bound& it) { return !ShapeOf(it->GetReturnType()); };
    if (name_ == kOfPlugin) {
      name_ = db::ExpressionExecutor::EvaluateScalar(context_, *arguments_.back()).ToString();
      arguments_.pop_back();
      if (std::ranges::none_of(arguments_, foreign)) return BindHarrows();
      Fail(Code::kInvalid, "a plugin's aggregate takes text, numbers and booleans");
    }
    if (std::ranges::any_of(arguments_, foreign)) return BindOwn();
    try {
      return BindHarrows();
    } catch (const Error& error) {
      if (!sql::IsLacking(error)) throw;
      try {
        return BindOwn();
      } catch (const db::Exception&) {
        throw Error(error);
      }
    }
  }

 private:
  bool Untyped(size_t argument) const { return IsUntyped(arguments_[argument]->GetReturnType()); }

  db::unique_ptr<db::FunctionData> BindHarrows() {
    const size_t count = arguments_.size();
    if (IsShared(name_) || IsSpread(name_)) {
      MakeFolding();  // Throws if Harrow would refuse the call.
      const std::string_view reading =
          name_.starts_with("bool_") ? sql::kConditionCall : sql::kNumberCall;
      for (Bound& argument : arguments_) argument = Read(reading, argument);
      if (IsShared(name_)) return BindOwn();
    }
    if (IsOneOf(name_, {"min", "max"}) && count == 1 && !Untyped(0)) return BindOwn();
    if (IsOneOf(name_, {"arg_min", "arg_max"}) && count == 2 && !Untyped(1) &&
        !arguments_[0]->HasSubquery()) {
      Bound value = arguments_[0]->Copy();
      Fusion fusion(query_);
      Bound ranked = fusion.Make(sql::Internal(
          sql::kRankCall, {fusion.Add(arguments_[1]).value(), fusion.Add(value).value()}));
      CallOf(*ranked)->typing.shape = {.binary = true};
      ranked->SetReturnType(TypeId::BLOB);
      arguments_[1] = std::move(ranked);
      return BindOwn();
    }
    db::unique_ptr<Folding> folding = MakeFolding();
    function_.GetArguments().clear();
    for (const Bound& argument : arguments_) {
      function_.GetArguments().push_back(argument->GetReturnType());
    }
    function_.SetReturnType(TypeFor(folding->fold->typing().shape));
    return folding;
  }

  Bound Read(std::string_view how, Bound& argument) {
    const Type type = ShapeOf(argument->GetReturnType())->type;
    if (how == sql::kNumberCall ? IsOneOf(type, {Type::kExact, Type::kReal})
                                : type == Type::kBoolean) {
      return std::move(argument);
    }
    Fusion fusion(query_);
    return fusion.Make(sql::Internal(how, {fusion.Add(argument).value()}));
  }

  db::unique_ptr<Folding> MakeFolding() {
    auto folding = db::make_uniq<Folding>();
    folding->query = &query_;
    folding->call = {Syntax::Kind::kFunction, name_};
    for (Bound& argument : arguments_) {
      Syntax syntax = sql::ArgumentAt(folding->shapes.size(), NameOfValue(*argument));
      if (!folding->shapes.empty() && argument->IsFoldable() && !IsSpread(name_)) {
        Bound constant = db::make_uniq<db::BoundConstantExpression>(
            db::ExpressionExecutor::EvaluateScalar(context_, *argument));
        syntax = Lift(constant, [&](Bound&) { return syntax; }).value();
      }
      folding->call.arguments.push_back(std::move(syntax));
      folding->shapes.push_back(ShapeOf(argument->GetReturnType()).value());
    }
    folding->fold = query_.host.MakeFold(folding->call, folding->shapes, false);
    return folding;
  }

  db::unique_ptr<db::FunctionData> BindOwn() {
    static const std::map<std::string, std::string> kOtherNames = {
        {"percentile_cont", "quantile_cont"},
        {"percentile_disc", "quantile_disc"},
        {"approx_percentile", "approx_quantile"}};
    const auto other = kOtherNames.find(name_);
    const auto own = BindOwnAggregate(context_, other != kOtherNames.end() ? other->second : name_,
                                      std::move(arguments_));
    function_ = own->Function();
    arguments_ = std::move(own->GetChildrenMutable());
    return std::move(own->BindInfoMutable());
  }

  db::ClientContext& context_;
  Query& query_;
  db::BoundAggregateFunction& function_;
  db::vector<Bound>& arguments_;
  std::string name_;
};

db::AggregateFunction StandIn(const std::string& name) {
  db::AggregateFunction function(
      db::Identifier(AggregateFunctionFor(name)), {}, db::LogicalType::ANY,
      [](db::AggregateStateInput&) -> db::idx_t { return sizeof(Slot); },
      [](db::AggregateStateInput&, db::data_ptr_t* states, db::idx_t count) {
        for (db::data_ptr_t state : std::span(states, count)) new (state) Slot();
      },
      AddRows, MergeStates, FinishStates, db::FunctionNullHandling::SPECIAL_HANDLING);
  function.GetSignature().AddArgs("arguments", db::LogicalType::ANY);
  function.SetFallible();
  function.SetOrderDependent(db::AggregateOrderDependent::NOT_ORDER_DEPENDENT);
  function.SetStateDestructorCallback(
      [](db::Vector& states, db::AggregateInputData&, db::idx_t count) {
        for (Slot* slot : SlotsOf(states, count)) slot->reset();
      });
  function.SetBindCallback([](db::BindAggregateFunctionInput& input) {
    return Guarded([&] { return AggregateBinder(input).Bind(); });
  });
  function.SetSerializeCallback([](db::Serializer& out,
                                   const db::optional_ptr<db::FunctionData> data,
                                   const db::BoundAggregateFunction&) {
    Query::Save(out, *data, *data->Cast<Folding>().query);
  });
  function.SetDeserializeCallback([](db::Deserializer& in, db::BoundAggregateFunction& bound) {
    db::unique_ptr<db::FunctionData> data = Query::Restore(in);
    bound.SetReturnType(TypeFor(data->Cast<Folding>().fold->typing().shape));
    return data;
  });
  return function;
}

Folding* FoldingOf(const db::BoundAggregateExpression& aggregate) {
  const bool stands_in =
      NameOf(aggregate.Function().GetName()).starts_with(AggregateFunctionFor(""));
  return stands_in ? &aggregate.BindInfo()->Cast<Folding>() : nullptr;
}

// The call of one of DuckDB's own, given its arguments.
std::optional<Syntax> OwnCall(db::BoundAggregateExpression& aggregate,
                              std::vector<Syntax> arguments) {
  std::string name = NameOf(aggregate.Function().GetName());
  if (name == "count_star") {
    return Syntax{Syntax::Kind::kFunction, "count", {{Syntax::Kind::kStar}}};
  }
  if (name == "sum_no_overflow") name = "sum";
  if (IsOneOf(name, {"arg_min", "arg_max"})) {
    if (arguments.size() != 2 || !sql::IsInternal(arguments[1], sql::kRankCall)) return {};
    arguments[1] = Syntax(arguments[1].arguments[0]);
  } else if (IsOneOf(name, {"min", "max"})) {
    if (arguments.size() != 1 || IsUntyped(aggregate.GetReturnType())) return {};
  } else if (name != "count" && !IsShared(name)) {
    return {};
  }
  return Syntax{Syntax::Kind::kFunction, name, std::move(arguments)};
}

}  // namespace

std::optional<Syntax> LiftAggregate(db::BoundAggregateExpression& aggregate, const Leaf& leaf) {
  if (aggregate.GetOrderBys() ||
      aggregate.StateExportMode() != db::AggregateStateExportMode::NONE) {
    return {};
  }

  std::vector<Syntax> arguments;
  for (Bound& child : aggregate.GetChildrenMutable()) {
    std::optional<Syntax> argument = Lift(child, leaf);
    if (!argument) return {};
    arguments.push_back(std::move(*argument));
  }
  const Folding* folding = FoldingOf(aggregate);
  std::optional<Syntax> call = folding != nullptr ? Substituted(folding->call, arguments)
                                                  : OwnCall(aggregate, std::move(arguments));
  if (!call) return {};
  call->distinct = aggregate.IsDistinct();
  if (!aggregate.GetFilter()) return call;
  std::optional<Syntax> filter = Lift(aggregate.GetFilterMutable(), leaf);
  if (!filter) return {};
  call->filter.push_back(std::move(*filter));
  return call;
}

std::optional<full::Output> LiftTotal(const ScanNode& node,
                                      db::BoundAggregateExpression& aggregate) {
  std::optional<Syntax> call =
      CanGive(aggregate.GetReturnType()) ? LiftAggregate(aggregate, node.leaf()) : std::nullopt;
  if (!call) return {};
  // The type of any other follows from that of its first argument.
  const Folding* folding = FoldingOf(aggregate);
  std::string key = folding != nullptr && !IsUntypedExtreme(aggregate) ? folding->fold->typing().key
                    : aggregate.GetChildren().empty()
                        ? "count(*)"
                        : node.KeyOf(aggregate.GetChildrenMutable()[0]);
  return full::Output{NameOfValue(aggregate),
                      std::move(*call),
                      {ShapeOf(aggregate.GetReturnType()).value(), std::move(key)}};
}

bool IsUntypedExtreme(const db::BoundAggregateExpression& aggregate) {
  const Folding* folding = FoldingOf(aggregate);
  return folding != nullptr && IsOneOf(folding->call.name, {"min", "max"});
}

db::unique_ptr<db::BoundAggregateExpression> BindOwnAggregate(db::ClientContext& context,
                                                              const std::string& name,
                                                              db::vector<Bound> arguments) {
  const auto& entry = db::Catalog::GetEntry<db::AggregateFunctionCatalogEntry>(
      context, db::QualifiedName(db::Identifier::SystemCatalog(), db::Identifier::DefaultSchema(),
                                 db::Identifier(name)));
  db::vector<std::pair<db::Identifier, Bound>> unnamed;
  for (Bound& argument : arguments) unnamed.emplace_back(db::Identifier(), std::move(argument));
  db::ErrorData error;
  auto bound = db::FunctionBinder(context).BindAggregateFunction(entry, std::move(unnamed), error);
  if (!bound) throw db::BinderException(error.RawMessage());
  return bound;
}

void TakeCensuses(db::BoundAggregateExpression& extreme, Bound censuses) {
  Folding& folding = *FoldingOf(extreme);
  folding.fold = folding.query->host.MakeFold(folding.call, folding.shapes, true);
  extreme.FunctionMutable().GetArguments() = {censuses->GetReturnType()};
  extreme.GetChildrenMutable() = ListOf(std::move(censuses));
}

void RegisterAggregates(db::ExtensionLoader& loader) {
  for (const char* name : {"sum",
                           "avg",
                           "bool_and",
                           "bool_or",
                           "var_pop",
                           "var_samp",
                           "stddev_pop",
                           "stddev_samp",
                           "covar_pop",
                           "covar_samp",
                           "corr",
                           "min",
                           "max",
                           "arg_min",
                           "arg_max",
                           "median",
                           "percentile_cont",
                           "percentile_disc",
                           "approx_percentile",
                           "approx_count_distinct",
                           kOfPlugin}) {
    loader.RegisterFunction(StandIn(name));
  }
}

}  // namespace harrow::duck
