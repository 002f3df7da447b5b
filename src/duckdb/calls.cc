#include "duckdb/calls.h"

#include <duckdb/execution/expression_executor_state.hpp>

#include "duckdb/types.h"

namespace harrow::duck {
namespace {

constexpr const char* kCallName = "harrow_call";

std::vector<Shape> ShapesOf(const db::vector<Bound>& arguments) {
  std::vector<Shape> shapes;
  shapes.reserve(arguments.size());
  for (const Bound& argument : arguments) {
    shapes.push_back(ShapeOf(argument->GetReturnType()).value());
  }
  return shapes;
}

// What one thread needs for one call.
class CallRunner : public db::FunctionLocalState {
 public:
  CallRunner(const Call& call, const std::vector<Shape>& shapes)
      : call_(call), arguments_(shapes), result_(call.typing.shape) {
    full::Host& host = call.query->host;
    const std::string& key = call.typing.key;
    if (call.job == Call::Job::kExpression) calculator_ = host.Calculate(call.syntax, shapes, key);
    if (call.job == Call::Job::kRawExpression) {
      calculator_ = host.CalculateRaw(call.mention, call.syntax, key);
    }
    if (call.job == Call::Job::kSortKey) calculator_ = host.MakeSortKeys(key, call.syntax.name);
  }

  void Run(const db::DataChunk& chunk, db::Vector& result) {
    result.SetVectorType(db::VectorType::FLAT_VECTOR);
    db::FlatVector::ValidityMutable(result).Reset();
    arguments_.Cut(chunk.data.data(), chunk.size(), [&](auto lanes, size_t first, size_t count) {
      if (calculator_) {
        calculator_->Run(lanes, count, result_);
      } else {
        call_.keys->Add(lanes[0], count);
        result_.valid.fill(true);
        std::ranges::fill(result_.units, 1);
      }
      WriteLane(result_, count, result, first);
    });
    db::FlatVector::SetSize(result, chunk.size());
  }

 private:
  const Call& call_;
  LaneCutter arguments_;
  Lane result_;
  std::unique_ptr<full::Calculator> calculator_;
};

void RunCall(db::DataChunk& chunk, db::ExpressionState& state, db::Vector& result) {
  Guarded([&] {
    db::ExecuteFunctionState::GetFunctionState(state)->Cast<CallRunner>().Run(chunk, result);
  });
}

db::unique_ptr<db::FunctionLocalState> StartCall(db::ExpressionState&,
                                                 const db::BoundFunctionExpression& bound,
                                                 db::FunctionData* data) {
  return Guarded(
      [&] { return db::make_uniq<CallRunner>(data->Cast<Call>(), ShapesOf(bound.GetChildren())); });
}

void RenameArguments(Syntax& syntax, const db::vector<Bound>& arguments) {
  if (syntax.kind == Syntax::Kind::kArgument) {
    syntax.name = NameOfValue(*arguments[sql::PositionOf(syntax)]);
  }
  for (Syntax& argument : syntax.arguments) RenameArguments(argument, arguments);
}

std::string CallText(db::FunctionToStringInput& input) {
  const auto& call = input.bind_data->Cast<Call>();
  Syntax syntax = call.syntax;
  RenameArguments(syntax, input.children);
  return call.query->host.TextOf(syntax);
}

db::shared_ptr<const db::ScalarFunction> CallFunction() {
  db::FunctionSignature signature(db::vector<db::LogicalType>(), db::LogicalType::ANY);
  signature.AddArgs("arguments", db::LogicalType::ANY);
  auto function = db::make_shared_ptr<db::ScalarFunction>(kCallName, signature, RunCall);
  function->SetNullHandling(db::FunctionNullHandling::SPECIAL_HANDLING);
  function->SetFallible();
  function->SetInitStateCallback(StartCall);
  function->SetToStringCallback(CallText);
  function->SetBindCallback([](db::BindScalarFunctionInput&) -> db::unique_ptr<db::FunctionData> {
    throw db::BinderException("the function %s() is not supported", kCallName);
  });
  function->SetSerializeCallback(
      [](db::Serializer& out, const db::optional_ptr<db::FunctionData> data,
         const db::BoundScalarFunction&) { Query::Save(out, *data, *data->Cast<Call>().query); });
  function->SetDeserializeCallback([](db::Deserializer& in, db::BoundScalarFunction& bound) {
    db::unique_ptr<db::FunctionData> data = Query::Restore(in);
    bound.SetReturnType(TypeFor(data->Cast<Call>().typing.shape));
    return data;
  });
  return function;
}

bool SameLiteral(const Value& a, const Value& b) {
  return a.index() == b.index() && std::visit(
                                       [&]<class T>(const T& first) {
                                         const T& second = std::get<T>(b);
                                         if constexpr (std::is_same_v<T, Decimal>) {
                                           return first.units == second.units &&
                                                  first.scale == second.scale;
                                         } else {
                                           return first == second;
                                         }
                                       },
                                       a);
}

}  // namespace

bool SameSyntax(const Syntax& a, const Syntax& b) {
  return a.kind == b.kind && (a.kind == Syntax::Kind::kArgument || a.name == b.name) &&
         a.distinct == b.distinct && a.spelling == b.spelling &&
         SameLiteral(a.literal, b.literal) &&
         std::ranges::equal(a.arguments, b.arguments, SameSyntax) &&
         std::ranges::equal(a.filter, b.filter, SameSyntax);
}

bool Call::Equals(const db::FunctionData& other) const {
  const auto& that = other.Cast<Call>();
  return job == that.job && mention == that.mention && keys == that.keys &&
         typing.shape == that.typing.shape && SameSyntax(syntax, that.syntax) &&
         (job != Job::kSortKey || typing.key == that.typing.key);
}

Call* CallOf(const db::Expression& expression, Call::Job job) {
  const auto* function = As<db::BoundFunctionExpression>(expression);
  if (function == nullptr || function->Function().GetName() != kCallName) return nullptr;
  auto& call = function->BindInfo()->Cast<Call>();
  return call.job == job ? &call : nullptr;
}

Bound MakeCall(Query& query, Call call, db::vector<Bound> arguments) {
  static const db::shared_ptr<const db::ScalarFunction> kFunction = CallFunction();
  call.query = &query;
  db::BoundScalarFunction function(kFunction);
  function.GetArguments().clear();
  for (const Bound& argument : arguments) {
    function.GetArguments().push_back(argument->GetReturnType());
  }
  function.SetReturnType(TypeFor(call.typing.shape));
  if (call.job == Call::Job::kCollectKeys) function.SetVolatile();
  return db::make_uniq<db::BoundFunctionExpression>(std::move(function), std::move(arguments),
                                                    db::make_uniq<Call>(std::move(call)));
}

Bound MakeExpression(Query& query, Syntax syntax, db::vector<Bound> arguments) {
  Call call;
  call.typing = query.host.TypeOf(syntax, ShapesOf(arguments));
  call.syntax = std::move(syntax);
  return MakeCall(query, std::move(call), std::move(arguments));
}

Bound MakeSortKey(Query& query, Bound value, std::string id) {
  Call call;
  call.job = Call::Job::kSortKey;
  call.syntax = sql::ArgumentAt(0, NameOfValue(*value));
  call.typing = {{.binary = true}, std::move(id)};
  return MakeCall(query, std::move(call), ListOf(std::move(value)));
}

std::string NameOfValue(const db::Expression& expression) {
  if (expression.GetExpressionClass() == ExpressionClass::BOUND_SUBQUERY) return "(SELECT ...)";
  std::string name = NameOf(expression.GetName());
  for (size_t at = 0; (at = name.find("harrow_")) != std::string::npos;) {
    name.erase(at, std::strlen("harrow_"));
  }
  return name.starts_with("#[") ? "a value" : name;
}

void RegisterCalls(db::ExtensionLoader& loader) { loader.RegisterFunction(*CallFunction()); }

}  // namespace harrow::duck
