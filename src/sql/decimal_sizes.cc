#include "sql/decimal_sizes.h"

#include <functional>

#include "functions/of_plugins.h"
#include "sql/loaded_key.h"
#include "sql/tokens.h"

namespace harrow::sql {
namespace {

struct DecimalSize {
  int precision = 0;  // As in ResultField.
  int scale = 0;
  bool fixed = false;
  bool whole = false;

  static DecimalSize AtLeast(int64_t scale, bool wide = false, bool whole = false) {
    return {wide || scale > 0 ? Decimal::kMaxDigits : 0,
            static_cast<int>(std::min<int64_t>(scale, Decimal::kMaxDigits)), false,
            whole && scale == 0};
  }

  static DecimalSize Whole() { return {.whole = true}; }

  void GiveTo(ResultField& field) const {
    field = {field.label, field.type, precision, scale, fixed, whole};
  }
};

bool GivesWholeNumbers(const pb::Expression& call) {
  const std::string& function = call.function();
  if (Among(function, {"round", "trunc"})) return call.arguments_size() == 1;
  return Among(function, {"length", "octet_length", "strpos", "epoch_ms"}) ||
         functions::IsOfPlugin(function) ||
         (function.starts_with("to_") && !function.ends_with("decimal"));
}

std::optional<Decimal> ConstantOf(const pb::Expression& expression) {
  if (expression.op() != pb::Expression::CONSTANT) return {};
  ByteReader in(expression.values());
  const ValueView value = ReadValue(in);
  return std::holds_alternative<Decimal>(value) ? std::optional(std::get<Decimal>(value))
                                                : std::nullopt;
}

DecimalSize SizeOfCall(const pb::Expression& call, const expr::Expressions& list,
                       const std::vector<DecimalSize>& known) {
  if (GivesWholeNumbers(call)) return DecimalSize::Whole();
  if (Among(call.function(), {"_exact", "_integer", "_key_integer", "abs"})) {
    DecimalSize size = known[call.arguments(0)];
    size.whole |= call.function().ends_with("_integer");
    return size;
  }
  if (!Among(call.function(), {"_fit", "_declared"})) return {};
  const auto precision = ConstantOf(list[static_cast<int>(call.arguments(1))]);
  const auto scale = ConstantOf(list[static_cast<int>(call.arguments(2))]);
  if (!precision || !scale || *scale < Decimal{0} || *scale > *precision ||
      *precision < Decimal{1} || *precision > Decimal{Decimal::kMaxDigits}) {
    return {};
  }
  return {static_cast<int>(precision->Rounded().units), static_cast<int>(scale->Rounded().units),
          true};
}

// The size of text is that of the number that it spells.
std::vector<DecimalSize> SizesOf(const expr::Expressions& list,
                                 const std::function<DecimalSize(int, pb::Type)>& of_input,
                                 std::span<const DecimalSize> of_key_parts = {}) {
  using X = pb::Expression;
  std::vector<DecimalSize> sizes;
  for (const X& expression : list) {
    const std::optional<Decimal> constant = ConstantOf(expression);
    DecimalSize size = DecimalSize::AtLeast(constant.value_or(Decimal()).scale, false,
                                            constant || expression.op() != X::CONSTANT);
    if (expression.op() == X::INPUT) {
      size = of_input(static_cast<int>(expression.input()), expression.type());
    } else if (expression.function() == "_key_part" && !of_key_parts.empty()) {
      const auto part = ConstantOf(list[static_cast<int>(expression.arguments(2))]);
      size = of_key_parts[static_cast<size_t>(part.value().units)];
    } else if (expression.op() == X::CALL) {
      size = SizeOfCall(expression, list, sizes);
    } else if (expression.type() == pb::DECIMAL) {
      for (const uint32_t argument : expression.arguments()) {
        const int scale = sizes[argument].scale;
        const bool whole =
            sizes[argument].whole || list[static_cast<int>(argument)].type() == pb::BOOLEAN;
        size = DecimalSize::AtLeast(
            expression.op() == X::MULTIPLY ? size.scale + scale : std::max(size.scale, scale),
            size.precision > 0 || sizes[argument].precision > 0,
            size.whole && whole && expression.op() != X::DIVIDE);
      }
    }
    sizes.push_back(size);
  }
  return sizes;
}

}  // namespace

void SizeDecimal(const expr::Expressions& list, uint32_t expression, std::span<const int> scales,
                 ResultField& field) {
  const auto of_input = [&](int input, pb::Type type) {
    return DecimalSize::AtLeast(scales[input], false, type == pb::DECIMAL);
  };
  SizesOf(list, of_input)[expression].GiveTo(field);
}

void SizeDecimals(const pb::Schema& schema, bool loaded_key, Plan& plan) {
  const pb::Query& query = plan.request.query();
  const auto of_column = [&](const pb::Column& column) {
    constexpr uint32_t kMostDigitsIn64Bits = 19;
    const pb::Schema::Field* saved = SavedField(schema, column);
    if (saved == nullptr) return DecimalSize();
    return DecimalSize::AtLeast(saved->scale(), saved->whole_digits() > kMostDigitsIn64Bits,
                                saved->kind() == pb::Schema::INTEGER);
  };
  const auto of_input = [&](int input, pb::Type type) {
    if (type == pb::DECIMAL) return DecimalSize::Whole();  // A cell's time.
    return input == 0 || query.cell_rows() ? DecimalSize() : of_column(query.columns(input - 1));
  };
  std::vector<DecimalSize> of_key_parts;
  if (loaded_key) std::ranges::transform(schema.key(), std::back_inserter(of_key_parts), of_column);
  const std::vector<DecimalSize> on_servers = SizesOf(query.expressions(), of_input, of_key_parts);
  const std::vector<DecimalSize> on_client = SizesOf(plan.expressions, [&](int input, pb::Type) {
    using A = pb::Aggregate;
    if (input < query.outputs_size()) return on_servers[query.outputs(input)];
    const A& aggregate = query.aggregates(input - query.outputs_size());
    const DecimalSize& argument = on_servers[aggregate.argument()];
    const A::Function function = aggregate.function();
    if (function == A::MIN || function == A::MAX || function == A::PERCENTILE_DISC) return argument;
    if (function == A::COUNT || function == A::APPROX_COUNT_DISTINCT) return DecimalSize::Whole();
    const bool keeps_scale = function == A::SUM || function == A::PERCENTILE_CONT;
    return keeps_scale ? DecimalSize::AtLeast(argument.scale, argument.precision > 0)
                       : DecimalSize();
  });
  for (size_t i = 0; i < plan.fields.size(); ++i) {
    ResultField& field = plan.fields[i];
    if (field.type == Type::kExact) on_client[plan.columns[i]].GiveTo(field);
  }
}

}  // namespace harrow::sql
