#include "sql/insert.h"

#include "base/escape.h"

namespace harrow::sql {
namespace {

class InsertParser {
 public:
  explicit InsertParser(const std::string& sql) : sql_(sql), tokens_(Tokenize(sql)) {}

  Insert Run() {
    Insert insert{.creates = Take("create")};
    if (insert.creates && !Take("table")) {
      Expected(Code::kUnsupported, "TABLE, since nothing else can be created,");
    }
    if (!insert.creates && (Take("insert") || Take("upsert"))) Need("into");
    insert.target.table = Name();
    insert.target.dotted = Take(".");
    if (insert.target.dotted) insert.target.table += ":" + Name();
    if (!AtQuery() && Word() == "(") insert.columns = Names(insert.creates);
    if (insert.creates && Take("key")) insert.key = Names(false);
    if (insert.creates && !Take("as")) Expected(Code::kInvalid, "KEY (...) or AS");
    if (!AtQuery()) Expected(Code::kInvalid, "VALUES or a query");
    insert.of_values = Word() == "values";
    insert.query = std::string(tokens_[at_].at, ' ') + sql_.substr(tokens_[at_].at);
    return insert;
  }

 private:
  [[noreturn]] void Expected(Code code, std::string_view what) const {
    const bool ended = at_ == tokens_.size();
    throw ErrorAt(
        {code, fmt::format("the statement needs {} {}", what,
                           ended ? "at its end" : "where it has " + Quote(tokens_[at_].source))},
        tokens_[ended ? at_ - 1 : at_].span());
  }

  std::string Word(size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].Word() : "";
  }

  // In brackets, `values` or `table` may be a column.
  bool AtQuery() const {
    if (Word() == "(") return Among(Word(1), {"(", "select", "with", "from"});
    return Among(Word(), {"select", "with", "from", "values", "table", "pivot", "unpivot"});
  }

  bool Take(std::string_view word) {
    const bool found = Word() == word;
    at_ += found ? 1 : 0;
    return found;
  }

  void Need(std::string_view word) {
    if (!Take(word)) Expected(Code::kInvalid, Quote(word));
  }

  std::string Name() {
    if (at_ == tokens_.size() ||
        (tokens_[at_].kind != Token::Kind::kWord && tokens_[at_].kind != Token::Kind::kName)) {
      Expected(Code::kInvalid, "a name");
    }
    return tokens_[at_++].value;
  }

  std::vector<std::string> Names(bool of_new_columns) {
    Need("(");
    std::vector<std::string> names = {Name()};
    while (Take(",")) names.push_back(Name());
    if (of_new_columns && Word() != ")") {
      Expected(Code::kUnsupported,
               "names alone, since types come from its query (`harrow create` makes an empty "
               "table, and DECLARE TABLE gives it types),");
    }
    Need(")");
    return names;
  }

  const std::string& sql_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
};

}  // namespace

Insert ParseInsert(const std::string& sql) { return InsertParser(sql).Run(); }

}  // namespace harrow::sql
