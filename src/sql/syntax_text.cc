#include "sql/syntax_text.h"

#include <absl/strings/ascii.h>

#include <map>
#include <span>

#include "functions/of_plugins.h"
#include "sql/dialect_forms.h"
#include "sql/internal_calls.h"
#include "sql/sql_text.h"

namespace harrow::sql {
namespace {

constexpr size_t kMaxShownItems = 10;
constexpr size_t kMaxShownBytes = 400;

// How tightly each form binds.
enum Tightness { kOr, kAnd, kNot, kTest, kOtherOperator, kSum, kProduct, kWhole };

struct Written {
  std::string text;
  Tightness tightness = kWhole;
};

Written Write(const Syntax& syntax);

std::string Within(const Syntax& syntax, int tightness) {
  Written written = Write(syntax);
  return written.tightness < tightness ? "(" + written.text + ")" : std::move(written.text);
}

std::string ListText(std::span<const Syntax> list) {
  std::vector<std::string> texts;
  for (const Syntax& item : list.first(std::min(list.size(), kMaxShownItems))) {
    texts.push_back(Write(item).text);
  }
  if (list.size() > kMaxShownItems) texts.push_back(fmt::format("... {} in all", list.size()));
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string ColumnText(const std::string& name) {
  const size_t colon = name.find(':');
  if (colon == std::string::npos) return SqlName(name);
  return SqlName(name.substr(0, colon)) + ":" + SqlName(name.substr(colon + 1));
}

std::string CaseText(std::span<const Syntax> parts, bool has_subject) {
  std::string text = has_subject ? "CASE " + Write(parts[0]).text : "CASE";
  for (size_t i = has_subject ? 1 : 0; i + 1 < parts.size(); i += 2) {
    text += fmt::format(" WHEN {} THEN {}", Write(parts[i]).text, Write(parts[i + 1]).text);
  }
  const std::string otherwise = Write(parts.back()).text;
  return text + (otherwise == "NULL" ? "" : " ELSE " + otherwise) + " END";
}

// A comparison or its like. Nothing for any other operator.
std::optional<std::string> TestText(const Syntax& test, bool negated) {
  if (test.kind != Syntax::Kind::kOperator) return {};
  const std::string& name = test.name;
  const auto side = [&](size_t i) { return Within(test.arguments[i], kOtherOperator); };
  const std::string_view no = negated ? "NOT " : "";
  if (name == "=") return side(0) + (negated ? " <> " : " = ") + side(1);
  if (name == "is null") return fmt::format("{} IS {}NULL", side(0), no);
  if (name == "between") {
    return fmt::format("{} {}BETWEEN {} AND {}", side(0), no, side(1), side(2));
  }
  if (name == "same") {
    return fmt::format("{} IS {}DISTINCT FROM {}", side(0), negated ? "" : "NOT ", side(1));
  }
  if (name == "in") {
    return fmt::format("{} {}IN ({})", side(0), no, ListText(std::span(test.arguments).subspan(1)));
  }
  if (name.ends_with("like")) {
    return fmt::format("{} {}{} {}{}", side(0), no, absl::AsciiStrToUpper(name), side(1),
                       test.arguments.size() > 2 ? " ESCAPE " + side(2) : "");
  }
  if (negated || !Among(name, {"<", "<="})) return {};
  // The parser has turned a > b round. A constant reads better on the right.
  const bool constant_first = test.arguments[0].kind == Syntax::Kind::kLiteral ||
                              test.arguments[0].kind == Syntax::Kind::kCast;
  return constant_first ? fmt::format("{} >{} {}", side(1), name.substr(1), side(0))
                        : fmt::format("{} {} {}", side(0), name, side(1));
}

Written WriteOperator(const Syntax& syntax) {
  static const std::map<std::string_view, Tightness> kTightness = {
      {"or", kOr},     {"and", kAnd},   {"+", kSum},     {"-", kSum},
      {"*", kProduct}, {"/", kProduct}, {"%", kProduct}, {"div", kProduct}};
  const std::vector<Syntax>& operands = syntax.arguments;
  if (syntax.name.starts_with("case")) return {CaseText(operands, syntax.name == "case of")};
  const bool negated = syntax.name == "not";
  if (auto test = TestText(negated ? operands[0] : syntax, negated)) return {*test, kTest};
  if (negated) return {"NOT " + Within(operands[0], kNot), kNot};
  const auto known = kTightness.find(syntax.name);
  const Tightness tightness = known == kTightness.end() ? kOtherOperator : known->second;
  std::string text = Within(operands[0], tightness);
  for (size_t i = 1; i < operands.size() && text.size() <= kMaxShownBytes; ++i) {
    text += fmt::format(" {} {}", absl::AsciiStrToUpper(syntax.name),
                        Within(operands[i], tightness + (tightness > kAnd ? 1 : 0)));
  }
  return {text, tightness};
}

std::string CastText(const Syntax& cast) {
  const std::string type = absl::AsciiStrToUpper(cast.name);
  const Syntax& value = cast.arguments[0];
  if (std::holds_alternative<std::string>(value.literal) &&
      Among(cast.name, {"date", "timestamp", "timestamptz", "interval"})) {
    return type + " " + Write(value).text;
  }
  const std::string sizes = ListText(std::span(cast.arguments).subspan(1));
  return fmt::format("CAST({} AS {}{})", Write(value).text, type,
                     sizes.empty() ? "" : "(" + sizes + ")");
}

Written WriteNode(const Syntax& syntax) {
  using enum Syntax::Kind;
  if (syntax.kind == kOperator) return WriteOperator(syntax);
  if (syntax.kind == kColumn) return {ColumnText(syntax.name)};
  if (syntax.kind == kArgument) return {syntax.name};
  if (syntax.kind == kStar) return {"*"};
  if (syntax.kind == kCast) return {CastText(syntax)};
  if (syntax.kind == kLiteral) {
    const auto* text = std::get_if<std::string>(&syntax.literal);
    return {text != nullptr ? SqlString(*text) : ValueToText(View(syntax.literal))};
  }
  if (syntax.kind == kInternal && syntax.name != kCensusCall) return Write(syntax.arguments[0]);
  if (syntax.name == kIntervalCall) {
    return {fmt::format("INTERVAL {} {}", Within(syntax.arguments[0], kWhole),
                        ValueToText(View(syntax.arguments.back().literal)))};
  }
  return {fmt::format(
      "{}({}{}){}",
      syntax.kind == kInternal ? "min and max of " : functions::PlainName(syntax.name),
      syntax.distinct ? "DISTINCT " : "", ListText(syntax.arguments),
      syntax.filter.empty() ? "" : " FILTER (WHERE " + Write(syntax.filter[0]).text + ")")};
}

Written Write(const Syntax& syntax) {
  Written written = WriteNode(syntax);
  if (written.text.size() > kMaxShownBytes) written.text.replace(kMaxShownBytes, SIZE_MAX, "...");
  return written;
}

}  // namespace

std::string SyntaxText(const Syntax& syntax) { return Write(syntax).text; }

}  // namespace harrow::sql
