#include "sql/decimal_sizes.h"

#include <functional>

#include "sql/tokens.h"

namespace harrow::sql {
namespace {

struct DecimalSize {
  int precision = 0;  // As in ResultField.
  int scale = 0;
  bool fixed = false;

  static DecimalSize AtLeast(int64_t scale, bool wide = false) {
    return {wide || scale > 0 ? Decimal::kMaxDigits : 0,
            static_cast<int>(std::min<int64_t>(scale, Decimal::kMaxDigits))};
  }
};

std::optional<Decimal> ConstantOf(const pb::Expression& expression) {
  if (expression.op() != pb::Expression::CONSTANT) return {};
  ByteReader in(expression.values());
  const ValueView value = ReadValue(in);
  return std::holds_alternative<Decimal>(value) ? std::optional(std::get<Decimal>(value))
                                                : std::nullopt;
}

DecimalSize SizeOfCall(const pb::Expression& call, const expr::Expressions& list,
                       const std::vector<DecimalSize>& known) {
  if (Among(call.function(), {"_exact", "_integer", "abs"})) return known[call.arguments(0)];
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
                                 const std::function<DecimalSize(int)>& of_input) {
  using X = pb::Expression;
  std::vector<DecimalSize> sizes;
  for (const X& expression : list) {
    DecimalSize size = DecimalSize::AtLeast(ConstantOf(expression).value_or(Decimal()).scale);
    if (expression.op() == X::INPUT) {
      size = of_input(static_cast<int>(expression.input()));
    } else if (expression.op() == X::CALL) {
      size = SizeOfCall(expression, list, sizes);
    } else if (expression.type() == pb::DECIMAL) {
      for (const uint32_t argument : expression.arguments()) {
        const int scale = sizes[argument].scale;
        size = DecimalSize::AtLeast(
            expression.op() == X::MULTIPLY ? size.scale + scale : std::max(size.scale, scale),
            size.precision > 0 || sizes[argument].precision > 0);
      }
    }
    sizes.push_back(size);
  }
  return sizes;
}

}  // namespace

void SizeDecimal(const expr::Expressions& list, uint32_t expression, std::span<const int> scales,
                 ResultField& field) {
  const DecimalSize size =
      SizesOf(list, [&](int input) { return DecimalSize::AtLeast(scales[input]); })[expression];
  field = {field.label, field.type, size.precision, size.scale, size.fixed};
}

void SizeDecimals(const pb::Schema& schema, Plan& plan) {
  const pb::Query& query = plan.request.query();
  const std::vector<DecimalSize> on_servers = SizesOf(query.expressions(), [&](int input) {
    constexpr uint32_t kMostDigitsIn64Bits = 19;
    if (input == 0 || query.cell_rows() || query.columns(input - 1).time()) return DecimalSize();
    const pb::Column& column = query.columns(input - 1);
    const auto saved = std::ranges::find_if(schema.fields(), [&](const pb::Schema::Field& it) {
      return it.family() == column.family() && it.qualifier() == column.qualifier();
    });
    if (saved == schema.fields().end()) return DecimalSize();
    return DecimalSize::AtLeast(saved->scale(), saved->whole_digits() > kMostDigitsIn64Bits);
  });
  const std::vector<DecimalSize> on_client = SizesOf(plan.expressions, [&](int input) {
    using A = pb::Aggregate;
    if (input < query.outputs_size()) return on_servers[query.outputs(input)];
    const A& aggregate = query.aggregates(input - query.outputs_size());
    const DecimalSize& argument = on_servers[aggregate.argument()];
    const A::Function function = aggregate.function();
    if (function == A::MIN || function == A::MAX || function == A::PERCENTILE_DISC) return argument;
    const bool keeps_scale = function == A::SUM || function == A::PERCENTILE_CONT;
    return keeps_scale ? DecimalSize::AtLeast(argument.scale, argument.precision > 0)
                       : DecimalSize();
  });
  for (size_t i = 0; i < plan.fields.size(); ++i) {
    ResultField& field = plan.fields[i];
    const DecimalSize& size = on_client[plan.columns[i]];
    if (field.type == Type::kExact) {
      field = {field.label, field.type, size.precision, size.scale, size.fixed};
    }
  }
}

}  // namespace harrow::sql
