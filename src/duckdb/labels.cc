#include "duckdb/labels.h"

#include "duckdb/walker.h"

namespace harrow::duck {
namespace {

class Labeller : public Walker {
 public:
  explicit Labeller(const Query& query) : query_(query), pieces_(query.statement.pieces) {}

 protected:
  void VisitSelect(db::SelectNode& select) override {
    for (Parsed& item : select.select_list) Label(*item);
  }

  // With one aggregate, a column is called by its value alone.
  void VisitPivot(db::PivotRef& pivot) override {
    for (Parsed& aggregate : pivot.aggregates) {
      if (pivot.aggregates.size() > 1) Label(*aggregate);
    }
  }

 private:
  std::string WordAt(size_t piece) const {
    return piece < pieces_.size() ? db::StringUtil::Lower(pieces_[piece].spelling) : ")";
  }

  bool EndsItem(size_t piece) const {
    const std::string word = WordAt(piece);
    if (word == "from") return WordAt(piece - 1) != "distinct";
    if (word == "group") return WordAt(piece - 1) != "within";
    return IsOneOf(word, {",", ")", "where", "having", "order", "limit", "offset", "union",
                          "except", "intersect", "qualify", "window", "for"});
  }

  void Label(db::ParsedExpression& item) const {
    bool starred = false;
    db::ParsedExpressionIterator::VisitExpression<db::StarExpression>(
        item, [&](const auto&) { starred = true; });
    const std::optional<size_t> start = StartOf(item);
    if (item.HasAlias() || item.GetExpressionClass() == ExpressionClass::COLUMN_REF || starred ||
        !start) {
      return;
    }
    size_t first = query_.PieceAt(*start);
    while (first > 0 &&
           !IsOneOf(WordAt(first - 1), {",", ")", "select", "distinct", "all", "using", "pivot"})) {
      --first;
    }
    if (first > 0 && WordAt(first - 1) == "pivot") ++first;
    size_t end = first;
    for (int depth = 0; end < pieces_.size() && (depth > 0 || !EndsItem(end)); ++end) {
      depth += static_cast<int>(IsOneOf(WordAt(end), {"(", "[", "{"})) -
               static_cast<int>(IsOneOf(WordAt(end), {")", "]", "}"}));
    }
    if (end == first) return;
    const size_t from = pieces_[first].span.start;
    const sql::SourceSpan last = pieces_[end - 1].span;
    item.SetAlias(db::Identifier(
        query_.host.Escaped(query_.statement.source.substr(from, last.start + last.size - from))));
  }

  const Query& query_;
  const std::vector<full::Respelled::Piece>& pieces_;
};

}  // namespace

void LabelItems(const Query& query, std::span<db::unique_ptr<db::SQLStatement>> statements) {
  Labeller labeller(query);
  for (const auto& statement : statements) labeller.WalkStatement(*statement);
}

std::optional<size_t> StartOf(const db::ParsedExpression& expression) {
  const db::QueryLocation own = expression.GetQueryLocation();
  std::optional<size_t> start =
      own.IsValid() && own.length > 0 ? std::optional<size_t>(own.offset) : std::nullopt;
  // A named window lies elsewhere.
  if (start && expression.GetExpressionClass() == ExpressionClass::WINDOW) return start;
  db::ParsedExpressionIterator::EnumerateChildren(
      expression, [&](const db::ParsedExpression& child) {
        if (const std::optional<size_t> inner = StartOf(child)) {
          start = std::min(*inner, start.value_or(SIZE_MAX));
        }
      });
  return start;
}

}  // namespace harrow::duck
