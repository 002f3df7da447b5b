#include "expr/evaluator.h"

#include <array>

#include "base/allowance.h"
#include "base/escape.h"
#include "column/simd.h"
#include "expr/query.h"
#include "functions/advice.h"
#include "protocol/wire.h"

namespace harrow::expr {
namespace {

[[noreturn]] void FailMalformed() { Fail(Code::kInvalid, "the query is malformed"); }

bool IsConnective(pb::Expression::Op op) {
  return op == pb::Expression::AND || op == pb::Expression::OR;
}

bool IsBinary(pb::Expression::Op op) {
  return op >= pb::Expression::EQUAL && op <= pb::Expression::REMAINDER;
}

bool TakesArguments(pb::Expression::Op op, int count) {
  if (IsConnective(op) || op == pb::Expression::CALL) return true;
  if (op == pb::Expression::CASE) return count % 2 == 1;
  if (op == pb::Expression::CONSTANT || op == pb::Expression::INPUT) return count == 0;
  return count == (IsBinary(op) ? 2 : 1);
}

}  // namespace

Evaluator::Evaluator(const Expressions& expressions, std::span<const Vector> inputs,
                     const pb::Query* query)
    : inputs_(inputs), query_(query) {
  if (expressions.size() > kMaxExpressions) FailMalformed();
  nodes_.reserve(expressions.size());
  for (const pb::Expression& expression : expressions) Prepare(expression);
  if (query != nullptr && query->grouped()) {
    for (const uint32_t key : query->outputs()) WantDictionary(key);
  }
}

// Row keys never repeat, and nor is it likely to help with the groups that reach a client.
void Evaluator::WantDictionary(uint32_t expression) {
  Node& node = At(expression);
  if (query_ != nullptr && node.expression.op() == pb::Expression::INPUT && node.source != 0 &&
      node.result.type() == pb::TEXT && !node.encoder) {
    node.encoder = std::make_unique<DictionaryEncoder>();
  }
}

Evaluator::Node& Evaluator::At(uint32_t expression) {
  if (expression >= nodes_.size()) FailMalformed();
  return nodes_[expression];
}

void Evaluator::Prepare(const pb::Expression& expression) {
  // An operation from a newer release parses as no operation at all.
  if (!expression.has_op()) FailMalformed();
  const pb::Expression::Op op = expression.op();
  if (!TakesArguments(op, expression.arguments_size())) FailMalformed();
  uint32_t source = op == pb::Expression::INPUT ? expression.input() : kNoInput;
  for (const uint32_t argument : expression.arguments()) {
    const uint32_t other = At(argument).source;
    if (other != kNoInput && other != source) source = source == kNoInput ? other : kSeveralInputs;
  }

  nodes_.push_back({expression, Vector(expression.type()), source});
  Node& node = nodes_.back();
  if (op == pb::Expression::CONSTANT) {
    ByteReader in(expression.values());
    node.result.Fill(ReadValue(in));
  } else if (op == pb::Expression::INPUT) {
    if (expression.input() >= inputs_.size()) FailMalformed();
  } else if (op == pb::Expression::IN) {
    node.list.emplace(expression.values());
    WantDictionary(expression.arguments(0));
  } else if (op == pb::Expression::CALL) {
    PrepareCall(node);
  } else if (IsConnective(op) || op == pb::Expression::CASE) {
    node.undecided.resize(kBatchRows);
    node.taken.resize(kBatchRows);
  }
}

void Evaluator::PrepareCall(Node& node) {
  std::vector<pb::Type> types;
  for (const uint32_t argument : node.expression.arguments()) {
    types.push_back(At(argument).result.type());
  }
  const functions::Function* function = functions::Find(node.expression.function(), types);
  if (function == nullptr) {
    Fail(Code::kNoPath, "the server lacks the function {}: upgrade the shim",
         Quote(node.expression.function()));
  }
  node.kernel = function->kernel;
  node.refuses_bad_cells = function->refusal == functions::Function::Refusal::kBadCell;
  // To decode a number costs no more than to look its bytes up.
  const bool decodes = types.size() == 1 && node.result.type() != pb::TEXT;
  if (!decodes && node.source != kSeveralInputs) WantDictionary(node.expression.arguments(0));
}

void Evaluator::Supply(uint32_t expression, const DecodedColumn& column) {
  At(expression).supplied = &column;
}

Selection Evaluator::Begin(Rows rows) {
  first_id_ += chosen_from_.size();
  chosen_from_.assign(1, 0);
  text_.Clear();
  skipped_.clear();
  return {rows, first_id_};
}

Selection Evaluator::Subset(Selection selection, Rows rows) {
  if (rows.size() == selection.rows.size()) return selection;
  chosen_from_.push_back(selection.id);
  return {rows, first_id_ + chosen_from_.size() - 1};
}

bool Evaluator::IsWithin(Selection selection, uint64_t id) const {
  if (id < first_id_) return false;
  while (selection.id > id) selection.id = chosen_from_[selection.id - first_id_];
  return selection.id == id;
}

const Vector& Evaluator::Evaluate(uint32_t expression, Selection selection) {
  Node& node = At(expression);
  if (node.supplied != nullptr) {
    if (node.supplied->outcomes != nullptr) CheckOutcomes(node, selection.rows);
    return *node.supplied->values;
  }
  const pb::Expression::Op op = node.expression.op();
  if (op == pb::Expression::INPUT && !node.encoder) return inputs_[node.expression.input()];
  if (op != pb::Expression::CONSTANT && !selection.rows.empty() &&
      !IsWithin(selection, node.evaluated_for)) {
    Compute(node, selection);
    node.evaluated_for = selection.id;
  }
  const bool plain_input = op == pb::Expression::INPUT && node.result.dictionary() == nullptr;
  return plain_input ? inputs_[node.expression.input()] : node.result;
}

void Evaluator::CheckOutcomes(const Node& node, Rows rows) {
  for (const uint16_t row : rows) {
    const Outcome outcome = node.supplied->outcomes[row];
    if (outcome == Outcome::kRefused || (outcome == Outcome::kBadCell && !Skip(node.source, row))) {
      Fail(Code::kInvalid, "a cell cannot be decoded");
    }
  }
}

// Counts a bad cell, if the query passes over such cells.
bool Evaluator::Skip(uint32_t source, uint16_t row) {
  if (!skips_bad_cells_) return false;
  auto skipped = skipped_[source][row];
  bad_cells_ += skipped ? 0 : 1;
  skipped = true;
  return true;
}

void Evaluator::Compute(Node& node, Selection selection) {
  const pb::Expression::Op op = node.expression.op();
  if (IsConnective(op)) return Connect(node, selection);
  if (op == pb::Expression::CASE) return Choose(node, selection);
  if (op != pb::Expression::INPUT) return Apply(node, selection);
  if (!node.encoder->Encode(inputs_[node.expression.input()], selection.rows, node.result)) {
    node.result.Write<std::string_view>();
  }
}

// AND and OR. One deciding operand settles a row; short of that, one NULL makes it NULL.
void Evaluator::Connect(Node& node, Selection selection) {
  const bool deciding = node.expression.op() == pb::Expression::OR;
  const auto [results, valid] = node.result.Write<bool>();
  for (const uint16_t row : selection.rows) {
    results[row] = !deciding;
    valid[row] = true;
  }
  for (const uint32_t argument : node.expression.arguments()) {
    const Vector& operand = Evaluate(argument, selection);
    const bool* truth = operand.values<bool>();
    const bool* known = operand.valid();
    size_t undecided = 0;
    for (const uint16_t row : selection.rows) {
      const bool decided = known[row] && truth[row] == deciding;
      results[row] = decided == deciding;
      valid[row] = decided || (valid[row] && known[row]);
      node.undecided[undecided] = row;
      undecided += !decided;
    }
    if (undecided == 0) return;
    selection = Subset(selection, Rows(node.undecided).first(undecided));
  }
}

// CASE. Each value is evaluated only for the rows that take it.
void Evaluator::Choose(Node& node, Selection selection) {
  const auto& arguments = node.expression.arguments();
  const Rows all = selection.rows;
  for (int i = 0; i + 1 < arguments.size(); i += 2) {
    const Vector& condition = Evaluate(arguments[i], selection);
    const bool* truth = condition.values<bool>();
    const bool* known = condition.valid();
    size_t taken = 0;
    size_t undecided = 0;
    for (const uint16_t row : selection.rows) {
      (known[row] && truth[row] ? node.taken[taken++] : node.undecided[undecided++]) = row;
    }
    const Selection chosen = Subset(selection, Rows(node.taken).first(taken));
    Copy(Evaluate(arguments[i + 1], chosen), chosen.rows, node.result);
    selection = Subset(selection, Rows(node.undecided).first(undecided));
  }
  Copy(Evaluate(*arguments.rbegin(), selection), selection.rows, node.result);
  node.result.TryNarrow(all);
}

// A function or an operator, whose value for a row follows from its arguments for that row.
void Evaluator::Apply(Node& node, Selection selection) {
  constexpr size_t kMaxArguments = 4;
  std::array<const Vector*, kMaxArguments> room{};
  for (int i = 0; i < node.expression.arguments_size(); ++i) {
    room.at(i) = &Evaluate(node.expression.arguments(i), selection);
  }
  const auto arguments = std::span(room).first(node.expression.arguments_size());
  if (ApplyToEntries(node, arguments, selection.rows)) return;
  Run(node, arguments, selection.rows, node.result, [&](uint16_t row, std::string_view problem) {
    Refuse(node, arguments[0]->Get(row), row, problem);
  });
}

// Returns false unless one argument is a dictionary and the others are constant. So it does if a
// value is refused, since only its rows can say where.
bool Evaluator::ApplyToEntries(Node& node, std::span<const Vector*> arguments, Rows rows) {
  const auto varies = std::not_fn(&Vector::constant);
  const auto varying = std::ranges::find_if(arguments, varies);
  if (std::ranges::count_if(arguments, varies) != 1 || (*varying)->dictionary() == nullptr) {
    return false;
  }
  Dictionary dictionary = *(*varying)->dictionary();
  if (!node.entries) node.entries.emplace(node.result.type());
  const Vector* whole = std::exchange(*varying, dictionary.entries);
  bool done = HasAllEntries(node, arguments, varying - arguments.begin(), dictionary);
  if (!done) {
    PerRow<bool> in_use{};
    for (const uint16_t row : rows) in_use[dictionary.codes[row]] = true;
    PerRow<uint16_t> used;
    const size_t count =
        simd::Chosen().select(in_use.data(), in_use.data(), dictionary.size, used.data());
    done = RunOnEntries(node, arguments, Rows(used).first(count));
  }
  *varying = whole;
  dictionary.entries = &*node.entries;
  if (done) node.result.SetDictionary(dictionary);
  return done;
}

// Returns false if one is refused.
bool Evaluator::RunOnEntries(Node& node, Columns arguments, Rows entries) {
  bool refused = false;
  Run(node, arguments, entries, node.entries.value(),
      [&](uint16_t, std::string_view) { refused = true; });
  return !refused;
}

// Once a dictionary has stopped growing, all its entries are worked out for good. That cannot be
// done for text, which lasts only for its batch.
bool Evaluator::HasAllEntries(Node& node, Columns arguments, size_t varying,
                              const Dictionary& dictionary) {
  const Node& argument = nodes_[node.expression.arguments(static_cast<int>(varying))];
  const bool has_all = argument.supplied != nullptr || argument.computed == Entries::kAll ||
                       argument.expression.op() == pb::Expression::INPUT;
  const Dictionary last = std::exchange(node.last_argument, dictionary);
  if (!has_all || node.result.type() == pb::TEXT || last.source != dictionary.source ||
      last.size != dictionary.size) {
    node.computed = Entries::kInUse;
  } else if (node.computed == Entries::kInUse) {
    node.computed = Entries::kNotAll;
    try {
      if (RunOnEntries(node, arguments, FirstRows(dictionary.size))) node.computed = Entries::kAll;
    } catch (const Error& error) {
      if (error.code() != Code::kInvalid) throw;
    }
  }
  return node.computed == Entries::kAll;
}

void Evaluator::Run(Node& node, Columns arguments, Rows rows, Vector& out, const Refusal& refuse) {
  const pb::Expression::Op op = node.expression.op();
  if (op == pb::Expression::CALL) {
    functions::Call call{arguments, rows, out, text_, refuse};
    Allowance::CheckTime();
    node.kernel(call);
  } else if (IsBinary(op)) {
    ApplyBinary(op, *arguments[0], *arguments[1], rows, out);
  } else if (node.list) {
    node.list->Test(*arguments[0], rows, out);
  } else {
    ApplyUnary(op, *arguments[0], rows, out);
  }
}

Selection Evaluator::Filter(uint32_t expression, Selection selection) {
  if (const pb::Expression& all = At(expression).expression; all.op() == pb::Expression::AND) {
    for (const uint32_t argument : all.arguments()) selection = Filter(argument, selection);
    return selection;
  }
  const Vector& condition = Evaluate(expression, selection);
  const Dictionary* dictionary = condition.dictionary();
  const Vector& flat = dictionary != nullptr ? *dictionary->entries : condition;
  const bool* truth = flat.values<bool>();
  const bool* known = flat.valid();
  size_t count = 0;
  const auto keep = [&, passed = passed_.data()](auto place_of) {
    for (const uint16_t row : selection.rows) {
      passed[count] = row;
      count +=
          static_cast<size_t>(known[place_of(row)]) & static_cast<size_t>(truth[place_of(row)]);
    }
  };
  const simd::Kernels& simd = simd::Chosen();
  if (dictionary != nullptr && IsDense(selection.rows)) {
    PerRow<bool> passes;
    PerRow<bool> flags;
    simd.both(known, truth, dictionary->size, passes.data());
    simd.flags_of(dictionary->codes, selection.rows.size(), passes.data(), dictionary->size,
                  flags.data());
    count = simd.select(flags.data(), flags.data(), selection.rows.size(), passed_.data());
  } else if (dictionary != nullptr) {
    keep([codes = dictionary->codes](uint16_t row) { return codes[row]; });
  } else if (IsDense(selection.rows)) {
    count = simd.select(known, truth, selection.rows.size(), passed_.data());
  } else {
    keep(std::identity());
  }
  return Subset(selection, Rows(passed_).first(count));
}

void Evaluator::Refuse(const Node& node, const ValueView& value, uint16_t row,
                       std::string_view problem) {
  const Node& argument = nodes_[node.expression.arguments(0)];
  const uint32_t source = argument.source;
  if (node.refuses_bad_cells && Skip(source, row)) return;
  std::string place;
  std::string column = "...";
  if (query_ != nullptr) {
    const auto text = [&](uint32_t input) { return ValueToText(inputs_[input].Get(row)); };
    place = "row " + Quote(text(0));
    if (query_->cell_rows() && source != 0) {
      place += ", column " + Escape(text(kCellFamily) + ":" + text(kCellQualifier));
    } else if (source != 0 && source < kSeveralInputs) {
      place += ", column " + Escape(InputName(*query_, source));
    }
    place += ": ";
    if (argument.expression.op() == pb::Expression::INPUT) {
      column = Escape(InputName(*query_, source));
    }
  }
  if (!node.refuses_bad_cells) Fail(Code::kInvalid, "{}{}", place, problem);
  const auto* bytes = std::get_if<std::string_view>(&value);
  Fail(Code::kInvalid, "{}the value {} {}{}", place, bytes ? Quote(*bytes) : ValueToText(value),
       problem, bytes ? functions::Advise(node.expression.function(), *bytes, column) : "");
}

}  // namespace harrow::expr
