#include "full/calculators.h"

#include "base/allowance.h"
#include "base/escape.h"
#include "full/argument_binder.h"
#include "sql/decimal_sizes.h"
#include "sql/syntax_text.h"

namespace harrow::full {
namespace {

class ExpressionCalculator : public Calculator {
 public:
  // An empty `text` says that the inputs are those of a table's row, which messages can then name.
  ExpressionCalculator(full::Run& run, pb::Query query, std::string text, std::string key)
      : run_(run), query_(std::move(query)), text_(std::move(text)), key_(std::move(key)) {}

  void Run(std::span<const Lane> arguments, size_t rows, Lane& out) override {
    const Allowance allowance(run_.options.deadline, run_.options.memory_bytes);
    Allowance::CheckTime();
    if (!evaluator_) Start(arguments);
    for (size_t i = 0; i < arguments.size(); ++i) ToVector(arguments[i], rows, inputs_[i]);
    if (!run_.lessons.Fit(Evaluate(rows), FirstRows(rows), key_, out)) throw RunAgain();
  }

 private:
  void Start(std::span<const Lane> arguments) {
    for (const Lane& lane : arguments) inputs_.emplace_back(EngineType(lane.shape.type));
    evaluator_.emplace(query_.expressions(), inputs_, text_.empty() ? &query_ : nullptr);
    if (run_.options.skip_bad_cells) evaluator_->SkipBadCells();
  }

  const Vector& Evaluate(size_t rows) {
    expr::Evaluator& evaluator = evaluator_.value();
    try {
      const uint64_t skipped = evaluator.bad_cells();
      const Vector& result = evaluator.Evaluate(query_.outputs(0), evaluator.Begin(rows));
      run_.bad_cells += evaluator.bad_cells() - skipped;
      return result;
    } catch (const Error& error) {
      if (error.code() != Code::kInvalid) throw;
      run_.bad_value = true;
      if (text_.empty()) throw;
      Fail(error.code(), "in {}: {}", Escape(text_), error.what());
    }
  }

  full::Run& run_;
  pb::Query query_;
  std::string text_;
  std::string key_;
  std::vector<Vector> inputs_;
  std::optional<expr::Evaluator> evaluator_;
};

void NameArguments(const Syntax& syntax, std::vector<std::string>& names) {
  if (syntax.kind == Syntax::Kind::kArgument) names[sql::PositionOf(syntax)] = syntax.name;
  for (const Syntax& argument : syntax.arguments) NameArguments(argument, names);
}

// The scale that the expression gives to one row of typical values. 0 if they will not do.
int TrialScale(const expr::Expressions& list, uint32_t root, const Syntax& syntax,
               std::span<const Shape> shapes, const Examples& examples) {
  std::vector<std::string> names(shapes.size());
  NameArguments(syntax, names);
  std::vector<Vector> inputs = VectorsFor(shapes);
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto example = examples.find(names[i]);
    if (shapes[i].type == Type::kText) {
      inputs[i].Fill(std::string_view(example != examples.end() ? example->second.c_str() : "1"));
    } else if (shapes[i].type == Type::kExact) {
      inputs[i].Fill(Decimal{1, shapes[i].scale});
    } else {
      inputs[i].Fill(Null{});
    }
  }
  try {
    expr::Evaluator evaluator(list, inputs);
    const ValueView value = evaluator.Evaluate(root, evaluator.Begin(1)).Get(0);
    return std::holds_alternative<Decimal>(value) ? std::get<Decimal>(value).scale : 0;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

Typing GuessType(Run& run, const Syntax& syntax, std::span<const Shape> arguments,
                 const Examples& examples) {
  expr::Expressions list;
  ArgumentBinder binder(list, arguments);
  const sql::Term term = binder.Bind(syntax);
  ResultField field{.type = term.type};
  if (term.type == Type::kExact) {
    std::vector<int> scales;
    for (const Shape& shape : arguments) scales.push_back(shape.scale);
    const uint32_t root = binder.program().Id(term);
    sql::SizeDecimal(list, root, scales, field);
    if (!field.fixed) {
      field.scale = std::max(field.scale, TrialScale(list, root, syntax, arguments, examples));
    }
  }
  Typing typing = run.lessons.Guess(field, term.origin, sql::SyntaxText(syntax));
  Shape& shape = typing.shape;
  // What is made from wide numbers is likely to be so too.
  const auto* number = term.Holds<Decimal>();
  if (shape.type == Type::kExact && !field.fixed &&
      (std::ranges::any_of(arguments, &Shape::wide) ||
       (number != nullptr && number->WholeDigits() + shape.scale > kMostDigitsIn64Bits))) {
    shape.precision = Decimal::kMaxDigits;
  }
  return typing;
}

std::unique_ptr<Calculator> MakeCalculator(Run& run, const Syntax& syntax,
                                           std::span<const Shape> arguments,
                                           const std::string& key) {
  pb::Query query;
  ArgumentBinder binder(*query.mutable_expressions(), arguments);
  query.add_outputs(binder.program().Id(binder.Bind(syntax)));
  return std::make_unique<ExpressionCalculator>(run, std::move(query), sql::SyntaxText(syntax),
                                                key);
}

std::unique_ptr<Calculator> MakeRowCalculator(Run& run, pb::Query query, const std::string& key) {
  return std::make_unique<ExpressionCalculator>(run, std::move(query), "", key);
}

}  // namespace harrow::full
