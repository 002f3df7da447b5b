#include "sql/steps.h"

#include "sql/aggregates.h"
#include "sql/syntax_text.h"

namespace harrow::sql {
namespace {

using Texts = std::vector<std::string>;

std::string Joined(const Texts& texts) { return fmt::format("{}", fmt::join(texts, ", ")); }

void AddOnce(std::string text, Texts& texts) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
}

void FindAggregates(const Syntax& syntax, Texts& found) {
  if (IsAggregate(syntax)) return AddOnce(SyntaxText(syntax), found);
  for (const Syntax& argument : syntax.arguments) FindAggregates(argument, found);
}

// Of GROUP BY or ORDER BY, where a number is a position.
std::string KeyText(const Statement& select, const Syntax& key) {
  const auto* position =
      key.kind == Syntax::Kind::kLiteral ? std::get_if<Decimal>(&key.literal) : nullptr;
  if (position == nullptr || select.from_star || position->units > select.items.size()) {
    return SyntaxText(key);
  }
  return SyntaxText(select.items[static_cast<size_t>(position->units) - 1].value);
}

std::string ItemsText(const Statement& select) {
  Texts items;
  for (const SelectItem& item : select.items) AddOnce(SyntaxText(item.value), items);
  return Joined(items);
}

std::string OrderText(const Statement& select) {
  Texts keys;
  for (const auto& [key, order] : select.order_by) {
    keys.push_back(KeyText(select, key) + (order.descending ? " DESC" : ""));
  }
  return Joined(keys);
}

// Printing escapes the keys.
void AddRanges(const KeyRanges& ranges, Steps& steps) {
  constexpr size_t kMaxShown = 4;
  if (ranges == KeyRanges{KeyRange{}}) return;
  if (ranges.empty()) steps.emplace_back("range", "none: no row can pass the filter");
  for (const KeyRange& range : std::span(ranges).first(std::min(ranges.size(), kMaxShown))) {
    const std::string start = range.start.empty() ? "the start" : "'" + range.start + "'";
    const std::string stop = range.stop.empty() ? "the end" : "'" + range.stop + "'";
    steps.emplace_back(
        "range", range.IsOneRow() ? "the row " + start : fmt::format("from {} to {}", start, stop));
  }
  if (ranges.size() > kMaxShown) {
    steps.emplace_back("range", fmt::format("and {} more", ranges.size() - kMaxShown));
  }
}

void AddGrouping(const Statement& select, const Plan& plan, Steps& steps) {
  Texts keys;
  for (const Syntax& key : select.group_by) keys.push_back(KeyText(select, key));
  if (select.distinct && !plan.distinct) keys = {ItemsText(select)};
  if (!keys.empty()) steps.emplace_back("group by", Joined(keys));
  Texts aggregates;
  for (const SelectItem& item : select.items) FindAggregates(item.value, aggregates);
  if (select.having) FindAggregates(*select.having, aggregates);
  for (const auto& [key, order] : select.order_by) FindAggregates(key, aggregates);
  if (!aggregates.empty()) steps.emplace_back("aggregate", Joined(aggregates));
}

}  // namespace

Steps ServerSteps(const Statement& select, const Plan& plan, const Steps& after_filter) {
  const pb::Request& request = plan.request;
  Steps steps;
  AddRanges(plan.ranges, steps);
  if (request.query().has_skip()) {
    steps.emplace_back("skip", "from one value of the key's earlier parts to the next");
  }
  if (!request.families().empty()) {
    steps.emplace_back("families", Joined({request.families().begin(), request.families().end()}));
  }
  if (select.where) steps.emplace_back("filter", SyntaxText(*select.where));
  steps.insert(steps.end(), after_filter.begin(), after_filter.end());
  if (request.query().grouped()) {
    AddGrouping(select, plan, steps);
    return steps;
  }
  steps.emplace_back("send", ItemsText(select));
  if (!request.query().order().empty()) {
    steps.emplace_back("top", fmt::format("{} by {}", request.query().top(), OrderText(select)));
  }
  if (request.has_wanted_rows()) steps.emplace_back("limit", std::to_string(request.wanted_rows()));
  return steps;
}

Steps ClientSteps(const Statement& select, const Plan& plan) {
  Steps steps;
  if (plan.request.query().grouped()) steps.emplace_back("merge", "the regions' totals");
  if (select.having) {
    steps.emplace_back("filter", SyntaxText(*select.having) + " (it needs the merged totals)");
  }
  if (plan.distinct) steps.emplace_back("distinct", ItemsText(select));
  if (!plan.order.empty() && !select.order_by.empty()) {
    steps.emplace_back("sort", OrderText(select) + " (it needs the rows of all regions)");
  }
  if (plan.offset > 0) steps.emplace_back("offset", std::to_string(plan.offset));
  if (plan.limit != UINT64_MAX) steps.emplace_back("limit", std::to_string(plan.limit));
  return steps;
}

}  // namespace harrow::sql
