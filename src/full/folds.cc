#include "full/folds.h"

#include "aggregate/group_merger.h"
#include "aggregate/moments.h"
#include "aggregate/page_grouper.h"
#include "base/allowance.h"
#include "full/argument_binder.h"
#include "functions/census.h"
#include "sql/planner.h"
#include "sql/syntax_text.h"

namespace harrow::full {
namespace {

// Puts one value in each row of a lane. `text` is given what its text points at.
void FitAnswers(Run& run, const std::vector<Value>& values, const std::string& key, Lane& out,
                std::string& text) {
  text.clear();
  for (const Value& value : values) AppendValue(text, View(value));
  Vector vector(EngineType(out.shape.type));
  ByteReader in(text);
  for (size_t row = 0; row < values.size(); ++row) vector.Set(row, ReadValue(in));
  if (!run.lessons.Fit(vector, FirstRows(values.size()), key, out)) throw RunAgain();
}

// A state whose memory counts against the run's, for as long as it lives.
class CountedState : public FoldStates::State {
 public:
  explicit CountedState(Run& run) : State(run.fold_states), run_(run) {}
  CountedState(const CountedState&) = delete;
  CountedState& operator=(const CountedState&) = delete;
  ~CountedState() override { run_.held_by_folds -= bytes_; }

  void Count(size_t bytes) {
    run_.Hold(bytes);
    bytes_ += bytes;
  }

 private:
  Run& run_;
  size_t bytes_ = 0;
};

// A state of about one size, whatever it has seen.
template <class T>
struct Held : CountedState {
  // Twice the value stands for what it points to, and for the allocations.
  explicit Held(Run& run) : CountedState(run) { Count(sizeof(CountedState) + 2 * sizeof(T)); }

  static T& In(Fold::Slot& slot, Run& run) {
    if (!slot) slot = std::make_unique<Held>(run);
    return static_cast<Held&>(*slot).value;
  }

  T value;
};

// min and max of text with no type. A census of any size decides them.
class UntypedExtreme : public Fold {
 public:
  UntypedExtreme(Run& run, const Syntax& call, const Shape& shape, bool of_censuses)
      : run_(run),
        name_(call.arguments[0].name),
        least_(call.name == "min"),
        of_censuses_(of_censuses),
        typing_{shape, name_} {}

  const Typing& typing() const override { return typing_; }

  void Add(std::span<const Lane> arguments, std::span<Slot* const> groups) override {
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!arguments[0].valid[row]) continue;
      const std::string_view text = arguments[0].texts[row];
      of_censuses_ ? In(*groups[row]).Merge(text) : In(*groups[row]).Add(text);
    }
  }

  void Merge(const Slot& from, Slot& into) override {
    if (from) In(into).Merge(static_cast<const Held<functions::Census>&>(*from).value.Serialize());
  }

  void Finish(std::span<Slot* const> groups, Lane& out, std::string& text) override {
    std::vector<Value> answers(groups.size());
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!*groups[row] || In(*groups[row]).empty()) continue;
      const functions::Census& census = In(*groups[row]);
      census.Decide(name_);
      answers[row] = std::string(least_ ? census.Least() : census.Greatest());
    }
    FitAnswers(run_, answers, typing_.key, out, text);
  }

 private:
  functions::Census& In(Slot& slot) { return Held<functions::Census>::In(slot, run_); }

  Run& run_;
  std::string name_;
  bool least_;
  bool of_censuses_;
  Typing typing_;
};

// A variance, a covariance or a correlation. DuckDB's lose the digits of large numbers that lie
// close together.
template <class Moments, bool kRoot = false>
class Spread : public Fold {
 public:
  explicit Spread(Run& run) : run_(run) {}

  const Typing& typing() const override { return typing_; }

  void Add(std::span<const Lane> arguments, std::span<Slot* const> groups) override {
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!arguments.front().valid[row] || !arguments.back().valid[row]) continue;
      Moments& moments = In(*groups[row]);
      if constexpr (requires { moments.y; }) {
        moments.AddPair(RealAt(arguments[0], row), RealAt(arguments[1], row));
      } else {
        moments.x.Add(RealAt(arguments[0], row), 1 / (moments.x.count + 1));
      }
    }
  }

  void Merge(const Slot& from, Slot& into) override {
    if (from) In(into).Join(static_cast<const Held<Moments>&>(*from).value);
  }

  void Finish(std::span<Slot* const> groups, Lane& out, std::string&) override {
    for (size_t row = 0; row < groups.size(); ++row) {
      const std::optional<double> answer = *groups[row] ? In(*groups[row]).Result() : std::nullopt;
      out.valid[row] = answer.has_value();
      out.reals[row] = kRoot ? std::sqrt(answer.value_or(0)) : answer.value_or(0);
    }
  }

 private:
  static aggregate::Moments::Real RealAt(const Lane& lane, size_t row) {
    if (lane.shape.type == Type::kReal) return lane.reals[row];
    return aggregate::Moments::RealOf(std::get<Decimal>(ValueAt(lane, row)));
  }

  Moments& In(Slot& slot) { return Held<Moments>::In(slot, run_); }

  Run& run_;
  Typing typing_{{Type::kReal}};
};

// Any other: each group keeps its rows, and in the end Harrow's own engine aggregates them.
class KeptRows : public Fold {
 public:
  KeptRows(Run& run, const Syntax& call, std::span<const Shape> arguments)
      : run_(run), shapes_(arguments.begin(), arguments.end()) {
    const std::string key = sql::SyntaxText(call);
    plan_.percentiles_of_text = run.lessons.IsText(key);
    shapes_.push_back({Type::kExact});  // The number of the row's group.
    pb::Query& query = *plan_.request.mutable_query();
    ArgumentBinder rows(*query.mutable_expressions(), shapes_);
    query.set_grouped(true);
    query.add_outputs(rows.Bind(sql::ArgumentAt(arguments.size())).id);
    plan_.input_types.push_back(pb::DECIMAL);
    sql::Program results(plan_.expressions);
    const sql::Term term = sql::AggregateBinder(rows, results, plan_).Bind(call);
    answer_ = results.Id(term);
    const bool counts = call.name == "approx_count_distinct";
    typing_ = run.lessons.Guess(
        {.type = term.type, .scale = counts ? 0 : arguments[0].scale, .whole = counts}, term.origin,
        key);
  }

  const Typing& typing() const override { return typing_; }

  void Add(std::span<const Lane> arguments, std::span<Slot* const> groups) override {
    std::string values;
    for (size_t row = 0; row < groups.size(); ++row) {
      values.clear();
      for (const Lane& lane : arguments) AppendValue(values, ValueAt(lane, row));
      Keep(values, *groups[row]);
    }
  }

  void Merge(const Slot& from, Slot& into) override {
    run_.options.deadline.Check();
    if (from) Keep(static_cast<const Kept&>(*from).values, into);
  }

  void Finish(std::span<Slot* const> groups, Lane& out, std::string& text) override {
    const Allowance allowance(run_.options.deadline, run_.options.memory_bytes);
    std::vector<Value> answers;
    try {
      answers = Aggregate(groups);
    } catch (const Error& error) {
      const bool may_be_text = plan_.has_untyped_percentile && !plan_.percentiles_of_text;
      if (error.code() != Code::kInvalid || !may_be_text) throw;
      run_.lessons.LearnText(typing_.key);
      throw RunAgain();
    }
    FitAnswers(run_, answers, typing_.key, out, text);
  }

 private:
  struct Kept : CountedState {
    explicit Kept(Run& run) : CountedState(run) { Count(sizeof(Kept)); }

    std::string values;  // Row after row.
  };

  void Keep(std::string_view values, Slot& slot) {
    if (!slot) slot = std::make_unique<Kept>(run_);
    auto& kept = static_cast<Kept&>(*slot);
    kept.Count(values.size());
    kept.values += values;
  }

  // Gives the merger every row. A group with none gets one of NULLs, so that it is not missing.
  void Feed(std::span<Slot* const> groups, aggregate::GroupMerger& merger) const {
    constexpr size_t kPageBytes = 1 << 20;
    const pb::Query& query = plan_.request.query();
    std::vector<Vector> inputs = VectorsFor(shapes_);
    expr::Evaluator evaluator(query.expressions(), inputs);
    std::optional<aggregate::PageGrouper> page;
    size_t rows = 0;
    const auto flush = [&](bool last) {
      if (!page) page.emplace(query);
      page->Add(evaluator, evaluator.Begin(std::exchange(rows, 0)));
      if (!last && !page->Fills(kPageBytes)) return;
      pb::Reply::Groups saved;
      page->Save(saved);
      merger.Add(saved);
      page.reset();
    };
    const std::string nulls(inputs.size() - 1, kNullTag);
    for (size_t group = 0; group < groups.size(); ++group) {
      const auto* kept = static_cast<const Kept*>(groups[group]->get());
      for (ByteReader in(kept != nullptr ? kept->values : nulls); !in.empty(); ++rows) {
        if (rows == kBatchRows) flush(false);
        for (size_t i = 0; i + 1 < inputs.size(); ++i) inputs[i].Set(rows, ReadValue(in));
        inputs.back().Set(rows, Decimal{group});
      }
    }
    flush(true);
  }

  std::vector<Value> Aggregate(std::span<Slot* const> groups) const {
    aggregate::GroupMerger merger(plan_.request.query(), run_.fold_bytes());
    Feed(groups, merger);
    merger.Finish();
    std::vector<Vector> totals(plan_.input_types.begin(), plan_.input_types.end());
    expr::Evaluator evaluator(plan_.expressions, totals);
    std::vector<Value> answers(groups.size());
    const auto reader = merger.Read({});
    while (const size_t count = reader->Read(totals)) {
      const Vector& answer = evaluator.Evaluate(answer_, evaluator.Begin(count));
      for (size_t row = 0; row < count; ++row) {
        const auto group = static_cast<size_t>(std::get<Decimal>(totals[0].Get(row)).units);
        answers[group] = Own(answer.Get(row));
      }
    }
    return answers;
  }

  Run& run_;
  std::vector<Shape> shapes_;
  sql::Plan plan_;
  uint32_t answer_ = 0;
  Typing typing_;
};

}  // namespace

std::shared_ptr<Fold> FoldFor(Run& run, const Syntax& call, std::span<const Shape> arguments,
                              bool of_censuses) {
  if (sql::Among(call.name, {"min", "max"}) && arguments.size() == 1) {
    return std::make_shared<UntypedExtreme>(run, call, arguments[0], of_censuses);
  }
  using A = pb::Aggregate;
  using aggregate::Covariance;
  using aggregate::Variance;
  auto checked = std::make_shared<KeptRows>(run, call, arguments);
  const std::string& name = call.name;
  if (name == "var_pop") return std::make_shared<Spread<Variance<A::VAR_POP>>>(run);
  if (name == "var_samp") return std::make_shared<Spread<Variance<A::VAR_SAMP>>>(run);
  if (name == "stddev_pop") return std::make_shared<Spread<Variance<A::VAR_POP>, true>>(run);
  if (name == "stddev_samp") return std::make_shared<Spread<Variance<A::VAR_SAMP>, true>>(run);
  if (name == "covar_pop") return std::make_shared<Spread<Covariance<A::COVAR_POP>>>(run);
  if (name == "covar_samp") return std::make_shared<Spread<Covariance<A::COVAR_SAMP>>>(run);
  if (name == "corr") return std::make_shared<Spread<Covariance<A::CORR>>>(run);
  return checked;
}

}  // namespace harrow::full
