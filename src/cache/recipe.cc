#include "cache/recipe.h"

#include <algorithm>

#include "base/allowance.h"
#include "base/byte_reader.h"

namespace harrow::cache {
namespace {

[[noreturn]] void FailRecipe() { Fail(Code::kInvalid, "the query is malformed"); }

// Null unless there is one that takes those arguments.
const functions::Function* FindDecoder(const Kind::Decoder& decoder, pb::Type input) {
  std::vector<pb::Type> types = {input};
  for (const pb::Expression& constant : decoder.constants()) types.push_back(constant.type());
  const functions::Function* function = functions::Find(decoder.function(), types);
  return function != nullptr && function->decodes ? function : nullptr;
}

// The recipe whose segment would hold the expression's result, given those of the ones before it.
std::optional<Recipe> RecipeOf(const pb::Expression& expression, const pb::Query& query,
                               std::span<const std::optional<Recipe>> earlier) {
  if (expression.op() == pb::Expression::INPUT) {
    if (expression.input() == 0) return Recipe::Keys();
    if (expression.input() > static_cast<uint32_t>(query.columns_size())) FailRecipe();
    const pb::Column& column = query.columns(static_cast<int>(expression.input()) - 1);
    return Recipe::Of(column.time() ? Kind::AGES : Kind::VALUE, column);
  }
  const auto& arguments = expression.arguments();
  if (std::ranges::any_of(arguments, [&](uint32_t it) { return it >= earlier.size(); })) {
    FailRecipe();
  }
  if (expression.op() != pb::Expression::CALL || arguments.empty()) return {};
  const std::optional<Recipe>& input = earlier[arguments[0]];
  constexpr int kMaxDecoders = 8;
  if (!input || input->kind() != Kind::VALUE || input->parts().decoders_size() == kMaxDecoders) {
    return {};
  }
  pb::SegmentName parts = input->parts();
  Kind::Decoder& decoder = *parts.add_decoders();
  decoder.set_function(expression.function());
  for (int i = 1; i < arguments.size(); ++i) {
    const pb::Expression& constant = query.expressions(static_cast<int>(arguments[i]));
    constexpr size_t kMaxConstantBytes = 16 << 10;  // The way to a field of a large schema.
    if (constant.op() != pb::Expression::CONSTANT || constant.values().size() > kMaxConstantBytes) {
      return {};
    }
    *decoder.add_constants() = constant;
  }
  if (FindDecoder(decoder, input->type()) == nullptr) return {};
  Recipe recipe(std::move(parts));
  return recipe.type() == expression.type() ? std::optional(std::move(recipe)) : std::nullopt;
}

// Marks the expressions whose results the query itself takes.
std::vector<bool> RootsOf(const pb::Query& query) {
  std::vector<bool> roots(query.expressions_size());
  const auto mark = [&](uint32_t expression) {
    if (expression >= roots.size()) FailRecipe();
    roots[expression] = true;
  };
  if (query.has_filter()) mark(query.filter());
  std::ranges::for_each(query.outputs(), mark);
  for (const pb::Aggregate& aggregate : query.aggregates()) {
    mark(aggregate.argument());
    if (aggregate.has_second()) mark(aggregate.second());
  }
  return roots;
}

}  // namespace

Recipe::Recipe(pb::SegmentName parts)
    : parts_(std::move(parts)),
      name_(parts_.SerializeAsString()),
      type_(kind() == Kind::VALUE || lists_cells() || !is_per_row() ? pb::TEXT : pb::DECIMAL) {
  if ((kind() != Kind::VALUE && !parts_.decoders().empty()) ||
      (kind() == Kind::AGES && !parts_.has_column())) {
    FailRecipe();
  }
  for (const Kind::Decoder& decoder : parts_.decoders()) {
    const functions::Function* function = FindDecoder(decoder, type_);
    if (function == nullptr) FailRecipe();
    decoders_.push_back(function);
    type_ = EngineType(function->gives);
  }
}

Recipe Recipe::Named(std::string_view name) {
  return Recipe(ParseMessage<pb::SegmentName>(name, "a segment's name"));
}

Recipe Recipe::Of(Kind::Kind kind) {
  pb::SegmentName parts;
  parts.set_kind(kind);
  return Recipe(std::move(parts));
}

Recipe Recipe::Of(Kind::Kind kind, const pb::Column& column) {
  pb::SegmentName parts;
  parts.set_kind(kind);
  parts.mutable_column()->set_family(column.family());
  parts.mutable_column()->set_qualifier(column.qualifier());
  return Recipe(std::move(parts));
}

Recipe Recipe::Undecoded() const {
  pb::SegmentName parts = parts_;
  parts.clear_decoders();
  return Recipe(std::move(parts));
}

size_t Recipes::Add(const Recipe& recipe) {
  const size_t position = std::ranges::find(*this, recipe) - begin();
  if (position == size()) push_back(recipe);
  return position;
}

void Recipes::Add(const Recipes& more) {
  for (const Recipe& recipe : more) Add(recipe);
}

Recipes Recipes::Times() const {
  Recipes times;
  times.Add(Recipe::Of(Kind::NEWEST));
  for (const Recipe& recipe : *this) {
    if (recipe.parts().has_column()) times.Add(Recipe::Of(Kind::AGES, recipe.parts().column()));
  }
  return times;
}

Recipes Recipes::KeysAndTimes() const {
  Recipes all = Times();
  all.Add(Recipe::Keys());
  all.Add(Recipe::Of(Kind::MARKED));
  return all;
}

// Goes from the results down to the columns, and stops at the first segment on each way.
QueryRecipes::QueryRecipes(const pb::Query& query) {
  std::vector<std::optional<Recipe>> possible;
  possible.reserve(query.expressions_size());
  for (const pb::Expression& expression : query.expressions()) {
    possible.push_back(RecipeOf(expression, query, possible));
  }
  std::vector<bool> needed = RootsOf(query);
  for (uint32_t i = needed.size(); i-- > 0;) {
    if (!needed[i]) continue;
    if (possible[i]) {
      supplies.push_back({i, recipes.Add(*possible[i])});
      if (possible[i]->kind() == Kind::AGES) recipes.Add(Recipe::Of(Kind::NEWEST));
      continue;
    }
    for (const uint32_t it : query.expressions(static_cast<int>(i)).arguments()) needed[it] = true;
  }
  for (const pb::Column& column : query.columns()) {
    const auto witness = std::ranges::find_if(recipes, [&](const Recipe& it) {
      return it.parts().has_column() && it.parts().column().family() == column.family() &&
             it.parts().column().qualifier() == column.qualifier();
    });
    witnesses.push_back(witness != recipes.end() ? witness - recipes.begin()
                                                 : recipes.Add(Recipe::Of(Kind::AGES, column)));
  }
}

Decoding::Decoding(Recipe recipe) : recipe_(std::move(recipe)) {
  for (size_t i = 0; i < recipe_.decoders().size(); ++i) {
    const functions::Function& function = *recipe_.decoders()[i];
    const bool skippable = function.refusal == functions::Function::Refusal::kBadCell;
    steps_.push_back({function.kernel, skippable ? Outcome::kBadCell : Outcome::kRefused,
                      std::vector<Vector>(), Vector(EngineType(function.gives))});
    for (const pb::Expression& it : recipe_.parts().decoders(static_cast<int>(i)).constants()) {
      ByteReader in(it.values());
      steps_.back().constants.emplace_back(it.type()).Fill(ReadValue(in));
    }
  }
}

void Decoding::RunStep(Step& step, const Vector& input, Rows rows) {
  std::vector<const Vector*> arguments = ColumnsOf(step.constants);
  arguments.insert(arguments.begin(), &input);
  const std::function<void(uint16_t, std::string_view)> refuse =
      [&](uint16_t row, std::string_view) { outcomes_[row] = step.refusal; };
  const auto runs = [&](Rows some) {
    try {
      functions::Call call{arguments, some, step.result, text_, refuse};
      step.kernel(call);
      return true;
    } catch (const Error& error) {
      if (error.code() != Code::kInvalid) throw;
      return false;
    }
  };
  if (runs(rows)) return;
  // A decoder that throws does not say for which row.
  std::vector<ValueView> values;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool ran = runs(rows.subspan(i, 1));
    if (!ran) outcomes_[rows[i]] = Outcome::kRefused;
    values.push_back(ran ? step.result.Get(rows[i]) : Null{});
  }
  for (size_t i = 0; i < rows.size(); ++i) step.result.Set(rows[i], values[i]);
}

DecodedColumn Decoding::Run(const Vector& stored, Rows rows) {
  if (steps_.empty()) return {&stored};
  const Allowance stored_text_has_no_limit(Allowance::deadline(), SIZE_MAX);
  text_.Clear();
  // False and true are kAbsent and kValue.
  std::memcpy(outcomes_.data(), stored.valid(), EndOf(rows));
  const Vector* values = &stored;
  for (Step& step : steps_) {
    RunStep(step, *values, rows);
    values = &step.result;
  }
  const bool* valid = values->valid();
  if (std::memcmp(valid, outcomes_.data(), EndOf(rows)) != 0) {
    for (const uint16_t row : rows) {
      if (!valid[row] && outcomes_[row] == Outcome::kValue) outcomes_[row] = Outcome::kNull;
    }
  }
  return {values, outcomes_.data()};
}

}  // namespace harrow::cache
