#include "sql/expression_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/escape.h"
#include "sql/literals.h"

namespace harrow::sql {
namespace {

// Moves them, where a braced list would copy.
template <class... All>
std::vector<Syntax> Operands(All... all) {
  std::vector<Syntax> operands;
  (operands.push_back(std::move(all)), ...);
  return operands;
}

Syntax Operator(std::string_view name, std::vector<Syntax> arguments) {
  return {Syntax::Kind::kOperator, std::string(name), std::move(arguments)};
}

Syntax NotIf(bool negated, Syntax syntax) {
  return negated ? Operator("not", Operands(std::move(syntax))) : std::move(syntax);
}

}  // namespace

ExpressionReader::ExpressionReader(const std::vector<Token>& tokens,
                                   const std::vector<Value>& parameters)
    : tokens_(tokens), parameters_(MatchParameters(tokens, parameters)) {}

std::string ExpressionReader::Unmask(std::string_view mask) const {
  const bool masked = !mask.empty() && absl::ascii_isdigit(mask[0]);
  return masked ? tokens_.at(std::stoul(std::string(mask))).value : std::string(mask);
}

std::string ExpressionReader::LastName(Json names) const {
  return absl::AsciiStrToLower(Unmask(Text(List(names).back()["String"]["sval"])));
}

std::vector<Syntax> ExpressionReader::ReadAll(Json list) {
  std::vector<Syntax> all;
  for (const Json item : List(list)) all.push_back(Read(item));
  return all;
}

const Token* ExpressionReader::TokenOf(Json node) const {
  const std::optional<uint64_t> location = node["location"].count();
  if (!location) return nullptr;
  const auto token = std::ranges::lower_bound(tokens_, *location, {}, &Token::masked_at);
  return token == tokens_.end() ? nullptr : &*token;
}

Syntax ExpressionReader::Read(Json wrapper) {
  const Json::Field field = wrapper.fields().at(0);
  const Token* token = TokenOf(field.second);
  const std::optional<SourceSpan> span =
      token != nullptr ? std::optional(token->span()) : std::nullopt;
  Syntax syntax =
      Pointing([&] { return span; }, [&] { return ReadNode(field.first, field.second); });
  syntax.span = span;
  return syntax;
}

Syntax ExpressionReader::ReadNode(std::string_view type, Json node) {
  if (type == "ParamRef") return ReadNumber(node["number"].count().value_or(0));
  if (type == "A_Const") return ReadConstant(node);
  if (type == "ColumnRef") return ReadColumn(List(node["fields"]));
  if (type == "A_Expr") return ReadOperation(node);
  if (type == "BoolExpr") {
    const std::string_view op = Text(node["boolop"]);
    return Operator(absl::AsciiStrToLower(std::string(op.substr(0, op.find('_')))),
                    ReadAll(node["args"]));
  }
  if (type == "NullTest" || type == "BooleanTest") return ReadTest(type, node);
  if (type == "CaseExpr") return ReadCase(node);
  if (type == "TypeCast") return ReadCast(node);
  if (type == "FuncCall") return ReadCall(node);
  if (type == "CoalesceExpr") return {Syntax::Kind::kFunction, "coalesce", ReadAll(node["args"])};
  if (type == "MinMaxExpr") {
    return {Syntax::Kind::kFunction, Text(node["op"]) == "IS_LEAST" ? "least" : "greatest",
            ReadAll(node["args"])};
  }
  if (type != "SQLValueFunction") Refuse(type);
  Syntax now{Syntax::Kind::kFunction, "now"};
  if (Text(node["op"]) == "SVFOP_CURRENT_DATE") return {Syntax::Kind::kCast, "date", {now}};
  if (Text(node["op"]) != "SVFOP_CURRENT_TIMESTAMP") Refuse("any clock but now()");
  return now;
}

Syntax ExpressionReader::ReadNumber(size_t token) const {
  const auto parameter = parameters_.find(token);
  if (parameter != parameters_.end()) {
    return {.literal = parameter->second, .spelling = SpellingOf(tokens_.at(token))};
  }
  return NumberLiteral(tokens_.at(token).value);
}

Syntax ExpressionReader::ReadConstant(Json node) const {
  if (Has(node["sval"])) {
    const Token* token = TokenOf(node);
    const bool typed = token != nullptr && token->kind == Token::Kind::kString;
    return {.literal = Unmask(Text(node["sval"]["sval"])),
            .spelling = typed ? SpellingOf(*token) : Syntax::Spelling::kPlain};
  }
  if (Has(node["boolval"])) return {.literal = Has(node["boolval"]["boolval"])};
  if (const auto token = node["ival"]["ival"].count()) return ReadNumber(*token);
  AllowOnly(node, {"isnull"});
  return {};
}

// [table.][family.]name, the second as in Phoenix.
Syntax ExpressionReader::ReadColumn(const std::vector<Json>& parts) const {
  const auto name = [&](Json part) { return Unmask(Text(part["String"]["sval"])); };
  std::span<const Json> rest = parts;
  if (rest.size() > 1 && absl::EqualsIgnoreCase(name(rest[0]), table_)) rest = rest.subspan(1);
  const bool star = Has(rest.back()["A_Star"]);
  if (rest.size() > (star ? 1 : 2)) {
    Fail(Code::kInvalid,
         "{} is not the table; a column is written family:qualifier, in \" if it has a dot",
         Quote(name(rest[0])));
  }
  if (star) return {Syntax::Kind::kStar};
  return {Syntax::Kind::kColumn, (rest.size() == 2 ? name(rest[0]) + ":" : "") + name(rest.back())};
}

Syntax ExpressionReader::ReadTest(std::string_view type, Json node) {
  const std::string_view test = Text(node[type == "NullTest" ? "nulltesttype" : "booltesttype"]);
  const bool negated = test.starts_with("IS_NOT");
  if (type == "NullTest") return NotIf(negated, Operator("is null", Operands(Read(node["arg"]))));
  return NotIf(negated, Operator("same", Operands(Read(node["arg"]),
                                                  Syntax{.literal = test.ends_with("TRUE")})));
}

// Any subject, then each WHEN and THEN, then the ELSE.
Syntax ExpressionReader::ReadCase(Json node) {
  std::vector<Syntax> parts;
  if (Has(node["arg"])) parts.push_back(Read(node["arg"]));
  for (const Json branch : List(node["args"])) {
    parts.push_back(Read(branch["CaseWhen"]["expr"]));
    parts.push_back(Read(branch["CaseWhen"]["result"]));
  }
  parts.push_back(Has(node["defresult"]) ? Read(node["defresult"]) : Syntax());
  return Operator(Has(node["arg"]) ? "case of" : "case", std::move(parts));
}

// The value, then the sizes of the type.
Syntax ExpressionReader::ReadCast(Json node) {
  const Json type = node["typeName"];
  AllowOnly(type, {"names", "typemod", "typmods"});
  Syntax cast{Syntax::Kind::kCast, LastName(type["names"])};
  if (cast.name == "bpchar") RefusePadding();
  cast.arguments = ReadAll(type["typmods"]);
  cast.arguments.insert(cast.arguments.begin(), Read(node["arg"]));
  return cast;
}

Syntax ExpressionReader::ReadCall(Json node) {
  Syntax call{Syntax::Kind::kFunction, LastName(node["funcname"]), ReadAll(node["args"])};
  if (Has(node["over"])) Refuse("a window function (OVER)");
  if (Has(node["agg_within_group"])) {
    const std::vector<Json> keys = List(node["agg_order"]);
    if (keys.size() != 1 || Text(keys[0]["SortBy"]["sortby_dir"]) == "SORTBY_DESC") {
      Refuse("WITHIN GROUP with anything but one rising key");
    }
    call.arguments.insert(call.arguments.begin(), Read(keys[0]["SortBy"]["node"]));
  } else {
    AllowOnly(node, {"funcname", "args", "agg_star", "agg_distinct", "agg_filter", "funcformat"});
  }
  if (Has(node["agg_star"])) call.arguments.push_back({Syntax::Kind::kStar});
  if (Has(node["agg_filter"])) call.filter.push_back(Read(node["agg_filter"]));
  call.distinct = Has(node["agg_distinct"]);
  return call.arguments.empty() ? ReadClock(std::move(call)) : std::move(call);
}

Syntax ExpressionReader::ReadOperation(Json node) {
  const std::string_view kind = Text(node["kind"]);
  const std::string op = LastName(node["name"]);
  const Token* token = TokenOf(node);
  const bool negated = token != nullptr && token->Is("not") && token != &tokens_.back();
  if (token != nullptr && !token[negated ? 1 : 0].stand_in.empty()) {
    return NotIf(negated, ReadStandIn(token[negated ? 1 : 0].Word(), node));
  }
  if (kind == "AEXPR_OP") return Has(node["lexpr"]) ? ReadBinary(op, node) : ReadSign(op, node);
  if (kind == "AEXPR_NULLIF") {
    return {Syntax::Kind::kFunction, "nullif", Operands(Read(node["lexpr"]), Read(node["rexpr"]))};
  }
  if (kind.ends_with("DISTINCT")) return NotIf(kind == "AEXPR_DISTINCT", ReadBinary("same", node));
  std::vector<Syntax> operands;
  std::string name;
  if (kind.ends_with("LIKE")) {
    name = kind == "AEXPR_LIKE" ? "like" : "ilike";
    Syntax pattern = Read(node["rexpr"]);
    const bool escaped = pattern.kind == Syntax::Kind::kFunction && pattern.name == "like_escape";
    operands = escaped ? std::move(pattern.arguments) : Operands(std::move(pattern));
  } else {
    if (kind != "AEXPR_IN" && !kind.ends_with("BETWEEN")) Refuse(kind);
    // BETWEEN stays one node, so that nesting it cannot double the tree.
    name = kind == "AEXPR_IN" ? "in" : "between";
    operands = ReadAll(node["rexpr"]["List"]["items"]);
  }
  operands.insert(operands.begin(), Read(node["lexpr"]));
  return NotIf(op == "<>" || op == "not between" || op.starts_with('!'),
               Operator(name, std::move(operands)));
}

// `op` is what the user wrote where the parser saw a stand-in.
Syntax ExpressionReader::ReadStandIn(const std::string& op, Json node) {
  static const std::map<std::string, std::string> kMeanings = {{"div", "div"},  {"mod", "%"},
                                                               {"<=>", "same"}, {"rlike", "~"},
                                                               {"regexp", "~"}, {"iregexp", "~*"}};
  if (op == "~") return {Syntax::Kind::kFunction, "bitnot", Operands(Read(node["rexpr"]))};
  return ReadBinary(kMeanings.at(op), node);
}

Syntax ExpressionReader::ReadBinary(std::string op, Json node) {
  std::vector<Syntax> sides = Operands(Read(node["lexpr"]), Read(node["rexpr"]));
  if (op == "<>") return NotIf(true, Operator("=", std::move(sides)));
  if (op.starts_with("!~")) return NotIf(true, Operator(op.substr(1), std::move(sides)));
  if (op == ">" || op == ">=") {
    op[0] = '<';
    std::swap(sides[0], sides[1]);
  }
  return Operator(op, std::move(sides));
}

Syntax ExpressionReader::ReadSign(const std::string& op, Json node) {
  if (op != "-" && op != "+") Refuse(fmt::format("the operator {}", op));
  const Decimal sign{op == "-" ? -1 : 1};
  Syntax operand = Read(node["rexpr"]);
  if (const auto* number = std::get_if<Decimal>(&operand.literal)) {
    return {.literal = *number * sign, .spelling = operand.spelling};
  }
  return Operator("*", Operands(Syntax{.literal = sign}, std::move(operand)));
}

}  // namespace harrow::sql
