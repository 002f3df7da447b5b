#include "duckdb/expressions.h"

#include "duckdb/aggregates.h"
#include "duckdb/calls.h"
#include "duckdb/labels.h"
#include "duckdb/nodes.h"
#include "duckdb/walker.h"

namespace harrow::duck {
namespace {

// An expression of DuckDB's parser, as Harrow's would have read it.
struct Form {
  Syntax::Kind kind = Syntax::Kind::kOperator;
  std::string name;
  std::vector<Parsed*> operands = {};
  bool negated = false;
  bool reversed = false;          // Its operands are taken last first.
  std::vector<Syntax> more = {};  // Constants that follow them.
};

using MaybeForm = std::optional<Form>;

template <class Call>
std::vector<Parsed*> ArgumentsOf(Call& call) {
  std::vector<Parsed*> arguments;
  for (db::FunctionArgument& it : call.GetArgumentsMutable()) {
    arguments.push_back(&it.GetExpressionMutable());
  }
  return arguments;
}

std::vector<Parsed*> ChildrenOf(db::ParsedExpression& expression) {
  std::vector<Parsed*> children;
  db::ParsedExpressionIterator::EnumerateChildren(expression,
                                                  [&](Parsed& it) { children.push_back(&it); });
  return children;
}

Form ComparisonForm(db::ComparisonExpression& comparison) {
  using enum ExpressionType;
  const ExpressionType type = comparison.GetExpressionType();
  Form form{.name = "=", .operands = ChildrenOf(comparison)};
  form.negated = type == COMPARE_NOTEQUAL || type == COMPARE_DISTINCT_FROM;
  form.reversed = type == COMPARE_GREATERTHAN || type == COMPARE_GREATERTHANOREQUALTO;
  if (type == COMPARE_DISTINCT_FROM || type == COMPARE_NOT_DISTINCT_FROM) form.name = "same";
  if (type == COMPARE_LESSTHAN || type == COMPARE_GREATERTHAN) form.name = "<";
  if (type == COMPARE_LESSTHANOREQUALTO || type == COMPARE_GREATERTHANOREQUALTO) form.name = "<=";
  return form;
}

MaybeForm OperatorForm(db::OperatorExpression& expression) {
  using enum ExpressionType;
  static const std::map<ExpressionType, Form> kForms = {
      {OPERATOR_NOT, {.name = "not"}},
      {OPERATOR_IS_NULL, {.name = "is null"}},
      {OPERATOR_IS_NOT_NULL, {.name = "is null", .negated = true}},
      {COMPARE_IN, {.name = "in"}},
      {COMPARE_NOT_IN, {.name = "in", .negated = true}},
      {OPERATOR_COALESCE, {Syntax::Kind::kFunction, "coalesce"}}};
  const auto found = kForms.find(expression.GetExpressionType());
  if (found == kForms.end()) return {};
  Form form = found->second;
  form.operands = ChildrenOf(expression);
  return form;
}

bool NamesColumn(const db::ParsedExpression& expression) {
  bool found = false;
  db::ParsedExpressionIterator::VisitExpression<db::ColumnRefExpression>(
      expression, [&](const auto&) { found = true; });
  return found;
}

class ExpressionRewriter : public Walker {
 public:
  ExpressionRewriter(Query& query, db::ClientContext& context)
      : query_(query), host_(query.host), context_(context) {}

 protected:
  void VisitExpression(Parsed& expression) override {
    const db::Identifier alias = expression->GetAlias();
    const db::QueryLocation location = expression->GetQueryLocation();
    sql::Pointing([&] { return query_.SpanOf(location); }, [&] { Rewrite(expression); });
    expression->SetAlias(alias);
  }

  void VisitSetting(Parsed& expression) override {
    if (expression->GetExpressionClass() == ExpressionClass::PARAMETER) {
      return VisitExpression(expression);
    }
    const auto* call = As<db::FunctionExpression>(*expression);
    if (call != nullptr && host_.HasFunction(Lowered(call->FunctionName()))) {
      return VisitExpression(expression);
    }
    for (Parsed* child : ChildrenOf(*expression)) VisitSetting(*child);
  }

 private:
  void Rewrite(Parsed& expression) {
    if (std::optional<Syntax> constant = OwnConstant(*expression)) {
      expression = MakeNode(sql::Internal(sql::kValueCall, {std::move(*constant)}),
                            db::ConstantExpression::Null(), {}, expression->GetQueryLocation());
      return;
    }
    SplitBetween(expression);
    if (auto* call = As<db::FunctionExpression>(*expression);
        call != nullptr && RewriteAggregate(expression, *call)) {
      return;
    }
    if (auto* call = As<db::WindowExpression>(*expression);
        call != nullptr && RewriteAggregate(expression, *call)) {
      return;
    }
    if (MaybeForm form = FormOf(*expression)) return RewriteForm(expression, *form);
    for (Parsed* child : ChildrenOf(*expression)) VisitExpression(*child);
  }

  // A constant that DuckDB would read in another way, or not at all.
  std::optional<Syntax> OwnConstant(const db::ParsedExpression& expression) const {
    if (expression.GetExpressionClass() == ExpressionClass::PARAMETER) {
      return query_.LiteralOf(expression);
    }
    if (const auto* constant = As<db::ConstantExpression>(expression)) {
      const db::Literal& literal = constant->GetLiteral();
      const bool has_exponent =
          literal.IsNumeric() && literal.text.find_first_of("eE") != std::string::npos;
      return has_exponent ? query_.LiteralOf(expression) : std::nullopt;
    }
    if (const auto* column = As<db::ColumnRefExpression>(expression);
        column != nullptr && !column->IsQualified()) {
      const std::string name = Lowered(column->GetColumnName());
      return IsOneOf(name, {"current_date", "current_timestamp", "localtimestamp"})
                 ? host_.Clock(name)
                 : std::nullopt;
    }
    const auto* call = As<db::FunctionExpression>(expression);
    return call != nullptr && call->GetArguments().empty()
               ? host_.Clock(Lowered(call->FunctionName()))
               : std::nullopt;
  }

  // Between two columns, it may be the condition of a join.
  static void SplitBetween(Parsed& expression) {
    auto* between = As<db::BetweenExpression>(*expression);
    if (between == nullptr || between->Input().HasSubquery() ||
        !(NamesColumn(between->LowerBound()) || NamesColumn(between->UpperBound()))) {
      return;
    }
    const auto test = [&](ExpressionType type, Parsed& bound) {
      Parsed comparison =
          db::make_uniq<db::ComparisonExpression>(type, between->Input().Copy(), std::move(bound));
      comparison->SetQueryLocation(between->GetQueryLocation());
      return comparison;
    };
    Parsed from = test(ExpressionType::COMPARE_GREATERTHANOREQUALTO, between->LowerBoundMutable());
    Parsed to = test(ExpressionType::COMPARE_LESSTHANOREQUALTO, between->UpperBoundMutable());
    expression = db::make_uniq<db::ConjunctionExpression>(ExpressionType::CONJUNCTION_AND,
                                                          std::move(from), std::move(to));
  }

  template <class Call>
  bool RewriteAggregate(Parsed& expression, Call& call) {
    const std::optional<std::string> name = host_.AggregateNamed(Lowered(call.FunctionName()));
    if (!name || *name == "count" || call.GetQualifiedName().Path().size() > 1) return false;
    auto& arguments = call.GetArgumentsMutable();
    if constexpr (std::is_same_v<Call, db::FunctionExpression>) {
      // WITHIN GROUP. DuckDB has the falling order.
      auto& keys = call.OrderByMutable()->orders;
      if (name->starts_with("percentile") && arguments.size() == 1 && keys.size() == 1) {
        if (keys[0].type == db::OrderType::DESCENDING) return false;
        arguments.emplace(arguments.begin(), std::move(keys[0].expression));
        keys.clear();
      }
    }
    if (*name == "count_if" && arguments.size() == 1) {
      auto holds = db::make_uniq<db::CaseExpression>();
      holds->CaseChecksMutable().push_back(
          {std::move(arguments[0].GetExpressionMutable()), db::ConstantExpression::Boolean(true)});
      holds->ElseMutable() = db::ConstantExpression::Null();
      arguments[0].GetExpressionMutable() = std::move(holds);
    }
    const bool of_plugin = host_.PluginFunction(Lowered(call.FunctionName())).has_value();
    call.SetFunctionName(*name == "count_if" ? "count"
                                             : AggregateFunctionFor(of_plugin ? kOfPlugin : *name));
    for (Parsed* child : ChildrenOf(call)) VisitExpression(*child);
    if (of_plugin) arguments.emplace_back(db::ConstantExpression::String(*name));
    if (*name == "approx_count_distinct") CountNoRowsAsZero(expression);
    return true;
  }

  // Of a correlated subquery with no rows, DuckDB makes NULL any aggregate but its own count.
  void CountNoRowsAsZero(Parsed& count) {
    count->ClearAlias();
    count = MakeNode(
        {Syntax::Kind::kFunction, "coalesce", {sql::ArgumentAt(0), {.literal = Decimal{0}}}},
        db::make_uniq<db::PositionalReferenceExpression>(1), ListOf(std::move(count)), {});
  }

  MaybeForm FormOf(db::ParsedExpression& expression) const {
    if (auto* comparison = As<db::ComparisonExpression>(expression)) {
      return ComparisonForm(*comparison);
    }
    if (auto* operation = As<db::OperatorExpression>(expression)) return OperatorForm(*operation);
    if (auto* cast = As<db::CastExpression>(expression)) return CastForm(*cast);
    if (auto* call = As<db::FunctionExpression>(expression)) return CallForm(*call);
    if (expression.GetExpressionClass() == ExpressionClass::BETWEEN) {
      return Form{.name = "between", .operands = ChildrenOf(expression)};
    }
    if (expression.GetExpressionClass() == ExpressionClass::CASE) {
      return Form{.name = "case", .operands = ChildrenOf(expression)};
    }
    return {};
  }

  MaybeForm CastForm(db::CastExpression& cast) const {
    if (cast.IsTryCast()) return {};
    const std::string type = Lowered(cast.TargetType().GetTypeName());
    Form form{Syntax::Kind::kCast,
              type == "timestamp with time zone" ? "timestamptz" : type,
              {&cast.ChildMutable()}};
    for (const Parsed& size : cast.TargetType().GetChildren()) {
      std::optional<Syntax> number = query_.LiteralOf(*size);
      if (!number) return {};
      form.more.push_back(std::move(*number));
    }
    return form;
  }

  // What the user typed for a binary operator that has been respelled.
  std::string TypedOperator(const std::string& spelling, const db::ParsedExpression& right) const {
    const auto& pieces = query_.statement.pieces;
    size_t piece = query_.PieceAt(StartOf(right).value_or(0));
    while (piece > 0 && pieces[piece].spelling != spelling && pieces[piece].spelling != "/") {
      --piece;
    }
    return db::StringUtil::Lower(
        query_.statement.source.substr(pieces[piece].span.start, pieces[piece].span.size));
  }

  bool DuckDbHas(const db::Identifier& function) const {
    const db::QualifiedName name(db::Identifier::SystemCatalog(), db::Identifier::DefaultSchema(),
                                 function);
    return static_cast<bool>(db::Catalog::GetEntry(context_,
                                                   {db::CatalogType::SCALAR_FUNCTION_ENTRY, name},
                                                   db::OnEntryNotFound::RETURN_NULL));
  }

  MaybeForm CallForm(db::FunctionExpression& call) const {
    static const std::map<std::string, Form> kLikes = {
        {"~~", {.name = "like"}},          {"!~~", {.name = "like", .negated = true}},
        {"~~*", {.name = "ilike"}},        {"!~~*", {.name = "ilike", .negated = true}},
        {"like_escape", {.name = "like"}}, {"ilike_escape", {.name = "ilike"}}};
    const std::string name = Lowered(call.FunctionName());
    Form form{.name = name, .operands = ArgumentsOf(call)};
    const size_t count = form.operands.size();
    const auto* star = count > 0 ? As<db::StarExpression>(**form.operands[0]) : nullptr;
    if (call.GetQualifiedName().Path().size() > 1 || call.Distinct() || call.Filter() ||
        !call.OrderBy()->orders.empty() || call.IsLambdaFunction() ||
        std::ranges::any_of(call.GetArguments(), &db::FunctionArgument::HasName) ||
        (star != nullptr && !star->IsColumns())) {
      return {};
    }
    if (const auto like = kLikes.find(name); like != kLikes.end()) {
      return Form{
          .name = like->second.name, .operands = form.operands, .negated = like->second.negated};
    }
    if (count == 1 && IsOneOf(name, {"-", "+"})) {
      return Form{.name = "*",
                  .operands = form.operands,
                  .more = {{.literal = Decimal{name == "-" ? -1 : 1}}}};
    }
    if (count == 1 && name == "~") return Form{Syntax::Kind::kFunction, "bitnot", form.operands};
    if (count == 2 && IsOneOf(name, {"//", ">>"})) {
      form.name = TypedOperator(name, **form.operands[1]);
    }
    if (name == "//" && form.name != "div") return {};
    if (count == 2 &&
        IsOneOf(name, {"+", "-", "*", "/", "%", "//", "^", "||", "&", "|", "<<", ">>", "->>"})) {
      return form;
    }
    if (name == "regexp_matches" && count == 3 && (*form.operands[2])->ToString() == "'i'") {
      return Form{.name = "~*", .operands = {form.operands[0], form.operands[1]}};
    }
    // If neither has it, Harrow says so.
    form.kind = Syntax::Kind::kFunction;
    form.name = host_.PluginFunction(name).value_or(form.name);
    const bool special = IsOneOf(name, {"unnest", "unlist", "count_star", "count"});
    return !special && (host_.HasFunction(name) || !DuckDbHas(call.FunctionName()))
               ? MaybeForm(form)
               : std::nullopt;
  }

  void RewriteForm(Parsed& expression, const Form& form) {
    Syntax syntax{form.kind, form.name};
    db::vector<Parsed> arguments;
    for (Parsed* operand : form.operands) {
      const std::optional<Syntax> literal = query_.LiteralOf(**operand);
      VisitExpression(*operand);
      syntax.arguments.push_back(literal ? *literal : sql::ArgumentAt(arguments.size()));
      if (literal) continue;
      arguments.push_back(std::move(*operand));
      *operand = db::make_uniq<db::PositionalReferenceExpression>(arguments.size());
    }
    if (form.reversed) std::ranges::reverse(syntax.arguments);
    syntax.arguments.insert(syntax.arguments.end(), form.more.begin(), form.more.end());
    if (form.negated) syntax = {Syntax::Kind::kOperator, "not", {std::move(syntax)}};
    const db::QueryLocation location = expression->GetQueryLocation();
    expression->ClearAlias();
    expression = MakeNode(std::move(syntax), std::move(expression), std::move(arguments), location);
  }

  Parsed MakeNode(Syntax syntax, Parsed original, db::vector<Parsed> arguments,
                  db::QueryLocation location) {
    std::vector<size_t>& alike = numbers_[original->Hash()];
    const auto same = std::ranges::find_if(alike, [&](size_t number) {
      return SameSyntax(query_.nodes[number].syntax, syntax) &&
             query_.nodes[number].original->Equals(*original);
    });
    const size_t number = same != alike.end() ? *same : alike.emplace_back(query_.nodes.size());
    if (number == query_.nodes.size()) {
      query_.nodes.push_back({std::move(syntax), std::move(original)});
    }
    // Equal nodes share a number, so it is the constant that says where this one is.
    arguments.insert(arguments.begin(),
                     db::ConstantExpression::Integer(static_cast<int64_t>(number)));
    arguments[0]->SetQueryLocation(location.length > 0 ? location : db::QueryLocation());
    Parsed call = db::make_uniq<db::FunctionExpression>(kNodeFunction, std::move(arguments));
    call->SetQueryLocation(location);
    return call;
  }

  Query& query_;
  full::Host& host_;
  db::ClientContext& context_;
  std::map<db::hash_t, std::vector<size_t>> numbers_;  // Of nodes, by the hash of their originals.
};

}  // namespace

void RewriteExpressions(Query& query, db::ClientContext& context,
                        std::span<db::unique_ptr<db::SQLStatement>> statements) {
  ExpressionRewriter rewriter(query, context);
  for (const auto& statement : statements) rewriter.WalkStatement(*statement);
}

}  // namespace harrow::duck
