#include "sql/dialect_forms.h"

#include <map>
#include <set>

#include "sql/casts.h"

namespace harrow::sql {
namespace {

bool IsClauseWord(const std::string& word) {
  return Among(word, {"select", "distinct", "from",   "where", "group", "order", "by",
                      "having", "limit",    "offset", "and",   "or",    "not",   "as",
                      "case",   "when",     "then",   "else",  "in",    "is",    "like",
                      "ilike",  "between",  "asc",    "desc",  "rlike", "regexp"});
}

// The singular of a unit of time, or nothing.
std::string UnitOf(const Token& token) {
  std::string unit = token.kind == Token::Kind::kWord ? token.Word() : "";
  if (unit.ends_with('s')) unit.pop_back();
  return IsIntervalUnit(unit) ? unit : "";
}

class FormRewriter {
 public:
  explicit FormRewriter(std::vector<Token> tokens) : in_(std::move(tokens)) {}

  std::vector<Token> Run() {
    for (; at_ < in_.size(); ++at_) {
      const std::string word = in_[at_].Word();
      if (!RewriteLimit(word) && !RewriteInterval(word) && !RewriteCast(word) &&
          !RewriteOperator(word) && !RewriteWord(word)) {
        out_.push_back(in_[at_]);
      }
      FollowBrackets(word);
    }
    return std::move(out_);
  }

 private:
  // What is known of the text inside one pair of brackets.
  struct Level {
    bool converts = false;
    int loosest_bit_operator = INT32_MAX;  // In the operand so far.
  };

  const Token& Ahead(size_t steps) const {
    static const Token kEnd{Token::Kind::kSymbol, ";", ";"};
    return at_ + steps < in_.size() ? in_[at_ + steps] : kEnd;
  }

  std::string Behind(size_t steps) const { return at_ < steps ? "" : in_[at_ - steps].Word(); }

  // A token that stands where the current one does.
  void Emit(Token::Kind kind, std::string_view value) {
    out_.push_back({kind, std::string(value), in_[at_].source, in_[at_].at});
  }

  static bool EndsOperand(const Token& token) {
    return token.kind == Token::Kind::kSymbol ? token.Is(")") : !IsClauseWord(token.Word());
  }

  static bool StartsOperand(const Token& token) {
    if (token.kind == Token::Kind::kSymbol) return Among(token.Word(), {"(", "-", "+", "~"});
    return token.Is("case") || (!IsClauseWord(token.Word()) && !token.Is("end"));
  }

  bool AfterOperand() const { return !out_.empty() && EndsOperand(out_.back()) && !AfterStandIn(); }
  bool AfterStandIn() const { return !out_.back().stand_in.empty(); }

  bool RewriteLimit(const std::string& word) {
    const auto counts = [&](size_t steps) {
      return Ahead(steps).kind == Token::Kind::kNumber ||
             Ahead(steps).kind == Token::Kind::kParameter;
    };
    const auto rows = [&](size_t steps) { return Among(Ahead(steps).Word(), {"row", "rows"}); };
    if (word == "limit" && counts(1) && Ahead(2).Is(",")) {
      Emit(Token::Kind::kWord, "offset");
      out_.push_back(in_[++at_]);
      ++at_;
      Emit(Token::Kind::kWord, "limit");
    } else if (word == "offset" && counts(1) && rows(2)) {
      out_.insert(out_.end(), {in_[at_], Ahead(1)});
      at_ += 2;
    } else if (const size_t given = counts(2) ? 1 : 0;
               word == "fetch" && Among(Ahead(1).Word(), {"first", "next"}) && rows(2 + given) &&
               Ahead(3 + given).Is("only")) {
      Emit(Token::Kind::kWord, "limit");
      given == 1 ? out_.push_back(Ahead(2)) : Emit(Token::Kind::kNumber, "1");
      at_ += 3 + given;
    } else {
      return false;
    }
    return true;
  }

  // INTERVAL 3 DAY and INTERVAL '3' DAY (2) become INTERVAL '3 day'. INTERVAL n DAY becomes a call.
  bool RewriteInterval(const std::string& word) {
    if (units_at_.contains(at_)) {
      Emit(Token::Kind::kSymbol, ",");
      Emit(Token::Kind::kString, UnitOf(in_[at_]));
      Emit(Token::Kind::kSymbol, ")");
      return true;
    }
    if (word != "interval") return false;
    Token span = Ahead(1);
    const std::string unit = UnitOf(Ahead(2));
    if (!unit.empty() && (span.kind == Token::Kind::kString || span.kind == Token::Kind::kNumber)) {
      out_.push_back(in_[at_]);
      at_ += Ahead(3).Is("(") && Ahead(5).Is(")") ? 5 : 2;
      const std::string_view source(span.source.begin(), in_[at_].source.end());
      out_.push_back({Token::Kind::kString, span.value + " " + unit, source, span.at});
      return true;
    }
    const size_t found = span.kind != Token::Kind::kString && StartsOperand(span) ? FindUnit() : 0;
    if (found == 0) return false;
    units_at_.insert(at_ + found);
    Emit(Token::Kind::kWord, kIntervalCall);
    Emit(Token::Kind::kSymbol, "(");
    return true;
  }

  // How far ahead the unit of this INTERVAL is, or 0.
  size_t FindUnit() const {
    constexpr size_t kLongestSize = 200;
    int depth = 0;
    for (size_t steps = 1; steps < kLongestSize; ++steps) {
      const std::string word = Ahead(steps).Word();
      depth += static_cast<int>(word == "(") - static_cast<int>(word == ")");
      if (depth < 0 ||
          (depth == 0 && (Among(word, {",", ";", "interval"}) || IsClauseWord(word)))) {
        break;
      }
      if (depth == 0 && EndsOperand(Ahead(steps)) && !UnitOf(Ahead(steps + 1)).empty()) {
        return steps + 1;
      }
    }
    return 0;
  }

  bool RewriteCast(const std::string& word) {
    const bool of_type = !out_.empty() && out_.back().Is("as");
    if (word == "convert" && Ahead(1).Is("(")) {
      Emit(Token::Kind::kWord, "cast");
    } else if (word == "," && levels_.back().converts) {
      Emit(Token::Kind::kWord, "as");
    } else if (of_type && word == "char" && Ahead(1).Is(")")) {
      Emit(Token::Kind::kWord, "text");  // With no size it is MySQL's, which does not pad.
    } else if (of_type && Among(word, {"signed", "unsigned"}) &&
               Among(Ahead(1).Word(), {"int", "integer"})) {
      out_.push_back(in_[at_++]);
    } else {
      return false;
    }
    return true;
  }

  bool RewriteOperator(const std::string& word) {
    static const std::map<std::string_view, std::string_view> kInfix = {
        {"div", "%"},      {"mod", "%"},       {"<=>", "="},       {"&&", "and"},
        {"rlike", "like"}, {"regexp", "like"}, {"iregexp", "like"}};
    std::string_view stand_in;
    if (const auto infix = kInfix.find(word); infix != kInfix.end() && StartsOperand(Ahead(1))) {
      const bool negated = infix->second == "like" && out_.size() > 1 && out_.back().Is("not") &&
                           EndsOperand(out_[out_.size() - 2]);
      if (AfterOperand() || negated) stand_in = infix->second;
    }
    if (word == "~" && !AfterOperand()) stand_in = "-";
    // Before anything but a bracket, Hive and MySQL disagree on how much it negates.
    if (word == "!" && Ahead(1).Is("(") && !AfterOperand()) stand_in = "not";
    if (stand_in.empty()) return false;
    out_.push_back(in_[at_]);
    out_.back().kind = Token::Kind::kSymbol;
    out_.back().stand_in = stand_in;
    return true;
  }

  bool RewriteWord(const std::string& word) {
    if (Among(word, {"current_date", "current_timestamp"}) && Ahead(1).Is("(") &&
        Ahead(2).Is(")")) {
      out_.push_back(in_[at_]);
      out_.back().source = {in_[at_].source.begin(), Ahead(2).source.end()};
      at_ += 2;
    } else if (Among(Behind(2), {"timestampdiff", "timestampadd"}) && Behind(1) == "(" &&
               in_[at_].kind == Token::Kind::kWord) {
      Emit(Token::Kind::kString, word);
    } else if (Behind(1) == "as" && in_[at_].kind == Token::Kind::kString) {
      Emit(Token::Kind::kName, in_[at_].value);
    } else {
      return false;
    }
    return true;
  }

  void FollowBrackets(const std::string& word) {
    static const std::map<std::string_view, int> kTightness = {
        {"|", 0}, {"&", 1}, {"<<", 2}, {">>", 2}, {">>>", 2}};
    if (word == "(") return levels_.push_back({Behind(1) == "convert"});
    if (word == ")" && levels_.size() > 1) return levels_.pop_back();
    int& loosest = levels_.back().loosest_bit_operator;
    if (const auto bit = kTightness.find(word); bit != kTightness.end()) {
      if (bit->second > std::exchange(loosest, bit->second)) {
        throw ErrorAt(
            {Code::kInvalid, "dialects group these bit operators differently; add brackets"},
            in_[at_].span());
      }
    } else if (IsClauseWord(word) || word.find_first_of(",=<>") != std::string::npos) {
      loosest = INT32_MAX;
    }
  }

  std::vector<Token> in_;
  std::vector<Token> out_;
  size_t at_ = 0;
  std::set<size_t> units_at_;
  std::vector<Level> levels_ = {{}};
};

// Tools write a column as namespace.table.column where FROM has namespace.table. Elsewhere three
// parts are table.family.qualifier, so the namespace goes.
std::vector<Token> WithoutNamespaces(std::vector<Token> tokens) {
  const auto dot_at = [&](size_t i) { return i < tokens.size() && tokens[i].Is("."); };
  const auto starts_name = [&](size_t i) {
    return !dot_at(i - 1) && dot_at(i + 1) && i + 2 < tokens.size();
  };
  std::set<std::pair<std::string, std::string>> tables;
  std::vector<bool> in_from = {false};  // For each bracket that is open.
  for (size_t i = 1; i < tokens.size(); ++i) {
    const std::string before = tokens[i - 1].Word();
    if (before == "(") in_from.push_back(false);
    if (before == ")" && in_from.size() > 1) in_from.pop_back();
    if (Among(before, {"from", "select", "where", "by"})) in_from.back() = before == "from";
    const bool source = in_from.back() && Among(before, {"from", "join", ","});
    if (source && starts_name(i) && !dot_at(i + 3)) {
      tables.emplace(tokens[i].value, tokens[i + 2].value);
    }
  }
  if (tables.empty()) return tokens;
  std::vector<Token> kept;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (starts_name(i) && dot_at(i + 3) &&
        tables.contains({tokens[i].value, tokens[i + 2].value})) {
      i += 2;
    }
    kept.push_back(tokens[i]);
  }
  return kept;
}

}  // namespace

std::vector<Token> RewriteDialectForms(std::vector<Token> tokens) {
  return FormRewriter(WithoutNamespaces(std::move(tokens))).Run();
}

}  // namespace harrow::sql
