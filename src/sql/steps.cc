#include "sql/steps.h"

#include <absl/strings/ascii.h>

#include "base/calendar.h"
#include "expr/query.h"
#include "protocol/wire.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

using Texts = std::vector<std::string>;

constexpr size_t kMaxShownBytes = 400;
constexpr size_t kMaxShownRanges = 8;

std::string Joined(const Texts& texts, std::string_view between = ", ") {
  return fmt::format("{}", fmt::join(texts, between));
}

std::string ValuesText(std::string_view values, bool dates = false) {
  Texts texts;
  for (ByteReader in(values); !in.empty() && texts.size() < kMaxShownBytes;) {
    const ValueView read = ReadValue(in);
    // A date can be compared with a time, which has more to show.
    const auto* time = dates ? std::get_if<Decimal>(&read) : nullptr;
    const Value value = ShownValue(time == nullptr           ? Type::kText
                                   : time->units % kDay == 0 ? Type::kDate
                                                             : Type::kClock,
                                   read);
    const auto* text = std::get_if<std::string>(&value);
    texts.push_back(text == nullptr ? ValueToText(read) : fmt::format("'{}'", *text));
  }
  return Joined(texts);
}

std::string ExpressionText(const pb::Expression& expression, Texts arguments, bool of_dates) {
  using X = pb::Expression;
  static const std::map<X::Op, std::string_view> kBetween = {
      {X::AND, " AND "},     {X::OR, " OR "},           {X::EQUAL, " = "},    {X::LESS, " < "},
      {X::ADD, " + "},       {X::SUBTRACT, " - "},      {X::MULTIPLY, " * "}, {X::DIVIDE, " / "},
      {X::REMAINDER, " % "}, {X::LESS_OR_EQUAL, " <= "}};
  const X::Op op = expression.op();
  if (kBetween.contains(op)) return "(" + Joined(arguments, kBetween.at(op)) + ")";
  if (op == X::CONSTANT) return ValuesText(expression.values());
  if (op == X::IN) {
    return fmt::format("{} IN ({})", arguments[0], ValuesText(expression.values(), of_dates));
  }
  std::string name = op == X::CALL ? expression.function() : absl::AsciiStrToLower(X::Op_Name(op));
  // Their last argument is a table of bytes.
  if (name == "_key_part") arguments.pop_back();
  if (name == "_key_part" || name.ends_with("_clock")) arguments.back() = "...";
  // And that of these is only for a message.
  if (Among(name, {"_require", "_check_digits", "_least", "_greatest"})) arguments.pop_back();
  return fmt::format("{}({})", name.substr(name.starts_with('_') ? 1 : 0), Joined(arguments));
}

// Whether it compares a date, beside which a constant is one too.
bool ComparesDate(const pb::Expression& test, const expr::Expressions& list) {
  if (test.op() < pb::Expression::IN || test.op() > pb::Expression::LESS_OR_EQUAL) return false;
  return std::ranges::any_of(test.arguments(), [&](uint32_t argument) {
    return Among(list[static_cast<int>(argument)].function(), {"_date", "_date_of"});
  });
}

Texts ExpressionTexts(const expr::Expressions& list, const Texts& inputs) {
  Texts texts;
  for (const pb::Expression& expression : list) {
    Texts arguments;
    const bool of_dates = ComparesDate(expression, list);
    for (const uint32_t argument : expression.arguments()) {
      const pb::Expression& it = list[static_cast<int>(argument)];
      const bool date = of_dates && it.op() == pb::Expression::CONSTANT;
      arguments.push_back(date ? ValuesText(it.values(), true) : texts[argument]);
    }
    std::string text = expression.op() == pb::Expression::INPUT
                           ? inputs[expression.input()]
                           : ExpressionText(expression, std::move(arguments), of_dates);
    texts.push_back(text.size() > kMaxShownBytes ? text.substr(0, kMaxShownBytes) + "..." : text);
  }
  return texts;
}

// What the regions compute, and what they send: the outputs, then the aggregates.
struct QueryTexts {
  Texts expressions;
  Texts sent;

  explicit QueryTexts(const pb::Query& query) {
    Texts inputs;
    for (int i = 0; i <= (query.cell_rows() ? int{kCellValue} : query.columns_size()); ++i) {
      inputs.push_back(expr::InputName(query, i));
    }
    expressions = ExpressionTexts(query.expressions(), inputs);
    for (const uint32_t output : query.outputs()) sent.push_back(expressions[output]);
    for (const pb::Aggregate& it : query.aggregates()) {
      const std::string& argument = expressions[it.argument()];
      sent.push_back(fmt::format(
          "{}({}{}{}{})", absl::AsciiStrToLower(pb::Aggregate::Function_Name(it.function())),
          it.distinct() ? "DISTINCT " : "", argument == "true" ? "*" : argument,
          it.has_fraction() || it.has_second() ? ", " : "",
          it.has_second() ? expressions[it.second()] : it.fraction()));
    }
  }
};

// Printing escapes the keys.
void AddRanges(const KeyRanges& ranges, Steps& steps) {
  if (ranges == KeyRanges{KeyRange{}}) return steps.push_back({"ranges", "the whole table"});
  steps.emplace_back("ranges", std::to_string(ranges.size()));
  for (const KeyRange& range : std::span(ranges).first(std::min(ranges.size(), kMaxShownRanges))) {
    steps.emplace_back(
        "range",
        fmt::format("from {} to {}", range.start.empty() ? "the start" : "'" + range.start + "'",
                    range.stop.empty() ? "the end" : "'" + range.stop + "'"));
  }
  if (ranges.size() > kMaxShownRanges) steps.emplace_back("range", "...");
}

}  // namespace

Steps ServerSteps(const Plan& plan) {
  const pb::Request& request = plan.request;
  const pb::Query& query = request.query();
  const QueryTexts texts(query);
  Steps steps;
  AddRanges(plan.ranges, steps);
  const Texts families(request.families().begin(), request.families().end());
  steps.emplace_back("families", families.empty() ? "all" : Joined(families));
  if (query.has_filter()) steps.emplace_back("filter", texts.expressions[query.filter()]);
  const auto first_aggregate = texts.sent.begin() + query.outputs_size();
  if (!query.outputs().empty()) {
    steps.emplace_back(query.grouped() ? "group" : "columns",
                       Joined({texts.sent.begin(), first_aggregate}));
  }
  if (!query.aggregates().empty()) {
    steps.emplace_back("aggregate", Joined({first_aggregate, texts.sent.end()}));
  }
  if (!query.order().empty()) {
    steps.emplace_back("top", fmt::format("{} of each page", query.top()));
  }
  if (request.has_wanted_rows()) steps.emplace_back("limit", std::to_string(request.wanted_rows()));
  return steps;
}

Steps ClientSteps(const Plan& plan) {
  const Texts texts = ExpressionTexts(plan.expressions, QueryTexts(plan.request.query()).sent);
  Steps steps;
  if (plan.request.query().grouped()) steps.emplace_back("merge", "the groups of all pages");
  if (plan.having) steps.emplace_back("having", texts[*plan.having]);
  Texts keys;
  for (const OrderKey& key : plan.order) {
    keys.push_back(texts[plan.columns[plan.fields.size() + keys.size()]] +
                   (key.order.descending ? " DESC" : ""));
  }
  if (!keys.empty()) steps.emplace_back(plan.distinct ? "distinct" : "sort", Joined(keys));
  if (plan.offset > 0) steps.emplace_back("offset", std::to_string(plan.offset));
  if (plan.limit != UINT64_MAX) steps.emplace_back("limit", std::to_string(plan.limit));
  steps.emplace_back("result", Joined(LabelsOf(plan.fields)));
  return steps;
}

}  // namespace harrow::sql
