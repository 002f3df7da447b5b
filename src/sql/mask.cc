#include "sql/mask.h"

#include <absl/strings/ascii.h>

#include "base/error.h"
#include "base/escape.h"
#include "sql/dialect_forms.h"

namespace harrow::sql {
namespace {

// The parser recurses once for each operator in a chain.
constexpr int kMaxOperators = 5000;

// Decides whether each bare word is SQL's or the user's. Few words are reserved outright.
class WordSorter {
 public:
  explicit WordSorter(std::vector<Token> tokens) : in_(std::move(tokens)) {}

  std::vector<Token> Run() {
    for (; at_ < in_.size(); ++at_) {
      Token token = in_[at_];
      const std::string word = token.Word();
      if (token.kind == Token::Kind::kWord) {
        Pointing([&] { return token.span(); }, [&] { CheckConstruct(word); });
        if (!IsKeyword(word)) token.kind = Token::Kind::kName;
        open_cases_ += static_cast<int>(token.Is("case")) - static_cast<int>(token.Is("end"));
      }
      out_.push_back(std::move(token));
    }
    return std::move(out_);
  }

 private:
  const Token& Ahead(size_t steps) const {
    static const Token kEnd{Token::Kind::kSymbol, ";", ";"};
    return at_ + steps < in_.size() ? in_[at_ + steps] : kEnd;
  }

  std::string Behind(size_t steps) const { return at_ < steps ? "" : in_[at_ - steps].Word(); }

  bool AfterOperand() const {
    return Among(out_.back().Word(), {"", ")", "null", "true", "false", "end", "current_date",
                                      "current_timestamp", "precision", "zone"}) ||
           Behind(2) == "::";
  }

  bool IsKeyword(std::string_view word) const {
    const std::string before = Behind(1);
    const std::string after = Ahead(1).Word();
    const Token::Kind next = Ahead(1).kind;
    if (at_ == 0 || before == "::" || next == Token::Kind::kString) return true;
    if (word == "set" && in_[0].Is("update") && at_ > 1) {
      return std::ranges::none_of(out_, [](const Token& it) { return it.Is("set"); });
    }
    if (after == "(") return word != "timestamp";
    const auto pair = [&](std::string_view first, std::initializer_list<std::string_view> seconds) {
      return (word == first && Among(after, seconds)) || (before == first && Among(word, seconds));
    };
    return Among(word, {"all",    "and",   "as",        "asc",          "between",
                        "by",     "case",  "desc",      "distinct",     "else",
                        "except", "false", "from",      "having",       "ilike",
                        "in",     "is",    "intersect", "current_date", "current_timestamp",
                        "like",   "limit", "not",       "null",         "or",
                        "select", "then",  "true",      "union",        "when",
                        "where"}) ||
           (after == "by" && Among(word, {"group", "order"})) || pair("nulls", {"first", "last"}) ||
           pair("double", {"precision"}) || pair("timestamp", {"with", "without"}) ||
           pair("time", {"zone"}) || (word == "at" && after == "time" && Ahead(2).Is("zone")) ||
           (word == "within" && after == "group" && Ahead(2).Is("(")) ||
           (Behind(2) == "trim" && before == "(" && Among(word, {"both", "leading", "trailing"})) ||
           (word == "offset" &&
            (next == Token::Kind::kNumber || next == Token::Kind::kParameter)) ||
           ((word == "for" || (word == "end" && open_cases_ > 0)) && AfterOperand());
  }

  // Refuses constructs that have words of their own, which would otherwise be taken for names.
  void CheckConstruct(std::string_view word) const {
    const bool operand_follows = Ahead(1).kind != Token::Kind::kSymbol || Ahead(1).Is("(");
    if (word == "select" && Behind(1) == "(" && at_ > 1) RefuseConstruct("a subquery");
    if (word == "join") RefuseConstruct("JOIN");
    if (word == "over" && Behind(1) == ")" && operand_follows) {
      RefuseConstruct("a window function (OVER)");
    }
    const std::string pair = fmt::format("{} {}", word, Ahead(1).Word());
    if (Among(pair, {"similar to", "grouping sets", "fetch first", "fetch next", "for update"})) {
      RefuseConstruct(absl::AsciiStrToUpper(pair));
    }
  }

  std::vector<Token> in_;
  std::vector<Token> out_;
  size_t at_ = 0;
  int open_cases_ = 0;
};

}  // namespace

void RefuseConstruct(std::string_view construct) {
  Lack(Code::kUnsupported, "{} is not supported", construct);
}

void CheckOperatorCount(const std::vector<Token>& tokens) {
  int operators = 0;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    depth += static_cast<int>(token.Is("(")) - static_cast<int>(token.Is(")"));
    if (depth == 0 && token.Is(",") && tokens[0].Is("values") && i > 1 && tokens[i - 1].Is(")")) {
      operators = 0;  // Each row stands alone.
    }
    const bool sign_in_list = token.Is("-") && i > 0 && tokens[i - 1].Is(",");
    if (!token.Word().empty() && !token.Is(",") && !sign_in_list && ++operators > kMaxOperators) {
      Fail(Code::kInvalid, "the statement has more than the limit of {} operators and keywords",
           kMaxOperators);
    }
  }
}

MaskedStatement Mask(std::vector<Token> tokens) {
  using enum Token::Kind;
  MaskedStatement masked{"", WordSorter(RewriteDialectForms(std::move(tokens))).Run()};
  CheckOperatorCount(masked.tokens);
  for (size_t i = 0; i < masked.tokens.size(); ++i) {
    Token& token = masked.tokens[i];
    token.masked_at = masked.text.size();
    if (token.kind == kName) {
      masked.text += fmt::format("\"{}\" ", i);
    } else if (token.kind == kString) {
      masked.text += fmt::format("'{}' ", i);
    } else if (token.kind == kNumber || token.kind == kParameter) {
      // The grammar wants a plain number as the size of a type.
      const bool size = i > 1 && masked.tokens[i - 2].Is("varchar") && masked.tokens[i - 1].Is("(");
      masked.text += fmt::format("{}{} ", size ? "" : "$", i);
    } else if (std::ranges::all_of(token.value, absl::ascii_isgraph)) {
      masked.text +=
          token.stand_in.empty() ? (token.Is("==") ? "=" : token.Word()) : token.stand_in;
      masked.text += ' ';
    } else {
      const std::string where = Quote(token.source);
      throw ErrorAt(
          Lacking(Code::kInvalid, "syntax error at " + where + "; names are quoted with \""),
          token.span());
    }
  }
  return masked;
}

}  // namespace harrow::sql
