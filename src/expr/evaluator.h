#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "column/decoded_column.h"
#include "column/dictionary_encoder.h"
#include "column/vector.h"
#include "expr/kernels.h"
#include "functions/function.h"
#include "protocol/wire.h"

namespace harrow::expr {

using Expressions = google::protobuf::RepeatedPtrField<pb::Expression>;

// Rows of the current batch. Its id tells which it was chosen from, so no work is done twice.
struct Selection {
  Rows rows;
  uint64_t id = 0;
};

// Evaluates a list of expressions over batches. An expression is evaluated only for the rows that
// need it, so `kind = 'n' AND v > 0` does not trip over a `v` of another kind.
//
// A column of text that is grouped by, or that costly work is done on, is made a dictionary while
// its values are few. That work then runs once for each value that the rows have.
class Evaluator {
 public:
  // `inputs` hold each batch in turn. If they are a table's rows, `query` says what they are.
  // Throws kInvalid on a malformed list.
  Evaluator(const Expressions& expressions, std::span<const Vector> inputs,
            const pb::Query* query = nullptr);

  // From now on, `column` holds that expression's result for each batch. The error for a cell that
  // it could not decode names no row and no value.
  void Supply(uint32_t expression, const DecodedColumn& column);

  // Says that the inputs hold a new batch, of which only these rows count.
  Selection Begin(Rows rows);
  Selection Begin(size_t rows) { return Begin(FirstRows(rows)); }

  // The result holds for the selected rows until the next batch. Throws kInvalid on a bad value.
  const Vector& Evaluate(uint32_t expression, Selection selection);

  // The rows for which the expression is true, valid until the next call.
  Selection Filter(uint32_t expression, Selection selection);

  // From now on, a bad cell is NULL, as if the query had said so.
  void SkipBadCells() { skips_bad_cells_ = true; }

  // How many bad cells have been skipped. One that several functions refuse counts once.
  uint64_t bad_cells() const { return bad_cells_; }

 private:
  static constexpr uint32_t kNoInput = UINT32_MAX;
  static constexpr uint32_t kSeveralInputs = UINT32_MAX - 1;

  // Which entries of a result that is a dictionary have been worked out.
  enum class Entries {
    kInUse,   // Those that the batch's rows have.
    kAll,     // They hold for as long as the argument has the same dictionary.
    kNotAll,  // As kInUse, since some other entry of that dictionary fails.
  };

  struct Node {
    const pb::Expression& expression;
    Vector result;
    uint32_t source = kNoInput;  // The input that it is made from.
    uint64_t evaluated_for = 0;
    std::optional<ValueSet> list = {};
    functions::Kernel kernel = {};
    bool refuses_bad_cells = true;
    std::vector<uint16_t> undecided = {};
    std::vector<uint16_t> taken = {};
    std::unique_ptr<DictionaryEncoder> encoder = {};  // Of an input.
    std::optional<Vector> entries = {};               // Of a result that is a dictionary.
    const DecodedColumn* supplied = nullptr;
    Dictionary last_argument = {};  // That of the last batch, if it was a dictionary.
    Entries computed = Entries::kInUse;
  };

  using Refusal = std::function<void(uint16_t row, std::string_view problem)>;

  Node& At(uint32_t expression);
  void WantDictionary(uint32_t expression);
  void Prepare(const pb::Expression& expression);
  void PrepareCall(Node& node);
  Selection Subset(Selection selection, Rows rows);
  bool IsWithin(Selection selection, uint64_t id) const;
  void CheckOutcomes(const Node& node, Rows rows);
  bool Skip(uint32_t source, uint16_t row);
  void Compute(Node& node, Selection selection);
  void Connect(Node& node, Selection selection);
  void Choose(Node& node, Selection selection);
  void Apply(Node& node, Selection selection);
  bool ApplyToEntries(Node& node, std::span<const Vector*> arguments, Rows rows);
  bool RunOnEntries(Node& node, Columns arguments, Rows entries);
  bool HasAllEntries(Node& node, Columns arguments, size_t varying, const Dictionary& dictionary);
  void Run(Node& node, Columns arguments, Rows rows, Vector& out, const Refusal& refuse);
  void Refuse(const Node& node, const ValueView& value, uint16_t row, std::string_view problem);

  std::span<const Vector> inputs_;
  const pb::Query* query_;
  bool skips_bad_cells_ = query_ != nullptr && query_->skip_bad_cells();
  std::vector<Node> nodes_;
  PerRow<uint16_t> passed_{};
  uint64_t bad_cells_ = 0;

  // Of the batch.
  uint64_t first_id_ = 1;
  std::vector<uint64_t> chosen_from_;  // For each selection, in order of id.
  Arena text_;
  std::map<uint32_t, std::bitset<kBatchRows>> skipped_;  // By source.
};

}  // namespace harrow::expr
