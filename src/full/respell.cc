#include "full/respell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "sql/dialect_forms.h"
#include "sql/literals.h"
#include "sql/mask.h"
#include "sql/sql_text.h"

namespace harrow::full {
namespace {

using sql::Among;
using sql::Token;

// DuckDB reserves these, and Harrow's own statements take them for names.
bool IsReservedOnlyThere(std::string_view word) {
  return Among(
      word,
      {"analyse",    "analyze",   "anti",          "any",         "array",      "asof",
       "asymmetric", "at",        "authorization", "binary",      "both",       "cast",
       "check",      "collate",   "collation",     "column",      "columns",    "concurrently",
       "constraint", "create",    "cross",         "default",     "deferrable", "describe",
       "do",         "end",       "fetch",         "for",         "foreign",    "freeze",
       "full",       "glob",      "group",         "initially",   "inner",      "into",
       "isnull",     "lambda",    "lateral",       "leading",     "left",       "natural",
       "notnull",    "offset",    "only",          "order",       "outer",      "overlaps",
       "pivot",      "placing",   "positional",    "primary",     "qualify",    "references",
       "returning",  "right",     "semi",          "show",        "similar",    "some",
       "summarize",  "symmetric", "table",         "tablesample", "to",         "trailing",
       "unique",     "unpack",    "unpivot",       "variadic",    "verbose",    "window"});
}

bool ComesBeforeName(const Token& token) {
  if (token.kind == Token::Kind::kSymbol) return !Among(token.Word(), {")", "]", "}"});
  return Among(token.Word(), {"select", "distinct", "from",    "join", "where", "by",      "having",
                              "on",     "and",      "or",      "not",  "as",    "case",    "when",
                              "then",   "else",     "between", "like", "ilike", "qualify", "with"});
}

bool ComesAfterName(const Token& token) {
  if (token.kind == Token::Kind::kSymbol) return !Among(token.Word(), {"(", "[", "{"});
  return Among(token.Word(),
               {"from",      "as",      "and",   "or",      "is",     "in",    "not",   "like",
                "ilike",     "between", "asc",   "desc",    "nulls",  "when",  "then",  "else",
                "end",       "where",   "group", "order",   "having", "limit", "union", "except",
                "intersect", "join",    "on",    "using",   "left",   "right", "inner", "full",
                "cross",     "rows",    "range", "qualify", "window", "at"});
}

std::string Quoted(const std::string& name) {
  return sql::QuotedName(Escape(name, Whitespace::kKeep));
}

class Respeller {
 public:
  Respeller(std::string_view source, std::vector<Token> tokens,
            const std::vector<Value>& parameters,
            const std::function<std::string(const std::string&)>& place)
      : in_(sql::RewriteDialectForms(std::move(tokens))),
        parameters_(sql::MatchParameters(in_, parameters)),
        place_(place),
        out_{std::string(source)} {}

  Respelled Run() {
    sql::CheckOperatorCount(in_);
    for (; at_ < in_.size(); ++at_) {
      const Token& token = in_[at_];
      Respelled::Piece piece{.span = token.span()};
      sql::Pointing([&] { return token.span(); }, [&] { Spell(token, piece); });
      // Harrow's tokens cut some of DuckDB's operators apart, such as // and :=.
      const bool joined = at_ > 0 && Behind(1).source.end() == token.source.begin() &&
                          piece.spelling == token.source && token.kind == Token::Kind::kSymbol &&
                          !Among(token.Word(), {"-", "+"}) &&
                          (Behind(1).kind == Token::Kind::kSymbol || out_.text.ends_with(':'));
      if (at_ > 0 && !joined) out_.text += ' ';
      piece.at = out_.text.size();
      out_.text += piece.spelling;
      out_.pieces.push_back(std::move(piece));
      Follow(token.Word());
    }
    return std::move(out_);
  }

 private:
  const Token& Ahead(size_t steps) const {
    return at_ + steps < in_.size() ? in_[at_ + steps] : kEdge;
  }
  const Token& Behind(size_t steps) const { return steps <= at_ ? in_[at_ - steps] : kEdge; }

  void Follow(const std::string& word) {
    if (Among(word, {"(", "{"})) open_ += word;
    if (word == "[") open_ += ComesBeforeName(Behind(1)) || Behind(1).Is("array") ? '(' : '[';
    if (Among(word, {")", "]", "}"}) && !open_.empty()) open_.pop_back();
    if (word == "lambda" && !ComesAfterName(Ahead(1))) in_lambda_head_ = true;
    if (word == ":") in_lambda_head_ = false;
  }

  void Spell(const Token& token, Respelled::Piece& piece) {
    using enum Token::Kind;
    if (token.kind == kParameter) {
      piece.literal = Syntax{.literal = parameters_.at(at_), .spelling = sql::SpellingOf(token)};
    } else if (token.kind == kString) {
      piece.literal = Syntax{.literal = token.value, .spelling = sql::SpellingOf(token)};
      piece.spelling = SpellString(token);
    } else if (token.kind == kNumber) {
      piece.literal = sql::NumberLiteral(absl::StrReplaceAll(token.value, {{"_", ""}}));
      if (piece.literal->spelling != Syntax::Spelling::kHex) piece.spelling = token.value;
    } else if (token.kind == kName) {
      piece.spelling = SpellName(token);
    } else {
      piece.spelling = token.kind == kWord ? SpellWord(token) : SpellSymbol(token);
    }
    if (piece.spelling.empty()) piece.spelling = fmt::format("${}", at_ + 1);
  }

  // Empty if DuckDB's strings cannot hold it.
  std::string SpellString(const Token& token) const {
    if (sql::SpellingOf(token) == Syntax::Spelling::kHex && token.source.ends_with('\'')) return "";
    if (!IsUtf8(token.value) || token.value.find('\0') != std::string::npos) return "";
    const bool read = Behind(1).Is("(") && Behind(2).Word().starts_with("read_");
    return "'" + absl::StrReplaceAll(read ? place_(token.value) : token.value, {{"'", "''"}}) + "'";
  }

  // A colon joins a family to a qualifier, but not where it is DuckDB's: in a slice, after the name
  // of a field or of a lambda's argument, and in `name: value` or `name := value`.
  std::string SpellName(const Token& token) {
    const std::string_view source = token.source;
    if (source.ends_with('\'')) return Quoted(token.value);
    const size_t colon = source.find(':', source[0] == '"' ? source.find('"', 1) : 0);
    if (source[0] == '`' || colon == std::string_view::npos) return Quoted(token.value);
    if (open_.ends_with('[')) return std::string(source);
    const bool field = open_.ends_with('{') && Among(Behind(1).Word(), {"{", ","});
    const bool labels = colon + 1 == source.size() &&
                        (!ComesAfterName(Ahead(1)) || Ahead(1).source.begin() == source.end());
    if (!std::exchange(in_lambda_head_, false) && !field &&
        (!labels || Among(Ahead(1).Word(), {",", ")"}))) {
      return Quoted(token.value);
    }
    const std::string rest(source.substr(colon + 1));
    return fmt::format("{}:{}", source.substr(0, colon),
                       rest.find(':') == std::string::npos ? rest : Quoted(rest));
  }

  std::string SpellWord(const Token& token) const {
    const std::string word = token.Word();
    const bool of_type = Behind(1).Is("::") || Behind(1).Is("as");
    if (Ahead(1).Is("(")) {
      if (of_type && Among(word, {"char", "character"})) sql::RefusePadding();
      const bool reserved = Among(word, {"isnull", "binary"}) || (word == "timestamp" && !of_type);
      return reserved ? Quoted(word) : token.value;
    }
    const bool name = IsReservedOnlyThere(word) && ComesBeforeName(Behind(1)) && at_ > 0 &&
                      (ComesAfterName(Ahead(1)) || Behind(1).Is("from") || Behind(1).Is("join")) &&
                      !(Behind(1).Is("*") && IsStar(2)) && !Behind(2).Is("trim") && !IsOpener(word);
    return name || !IsUtf8(word) ? Quoted(token.value) : token.value;
  }

  // Whether a * that follows the token so far behind is all columns, and no product.
  bool IsStar(size_t steps) const { return ComesBeforeName(Behind(steps)); }

  // Whether a word that could be a name here begins a query or a join instead.
  bool IsOpener(const std::string& word) const {
    return (Among(word, {"describe", "summarize"}) && Ahead(1).Is("from") && Behind(1).Is("(")) ||
           (word == "lateral" && !ComesAfterName(Ahead(1)));
  }

  std::string SpellSymbol(const Token& token) const {
    static const std::map<std::string_view, std::string_view> kForms = {
        {"div", "//"},     {"mod", "%"},   {"<=>", "IS NOT DISTINCT FROM"},
        {"&&", "AND"},     {"rlike", "~"}, {"regexp", "~"},
        {"iregexp", "~*"}, {"!", "NOT"},   {"~", "OPERATOR(~)"}};
    const std::string word = token.Word();
    if (!token.stand_in.empty()) return std::string(kForms.at(word));
    if (word == ">>>") return ">>";  // Which binds as tightly. The piece tells them apart.
    const bool of_json = Ahead(1).kind != Token::Kind::kWord || Ahead(1).Is("null");
    if (word == "->" && of_json && !Ahead(1).Is("(")) return "->>";
    if (!std::ranges::all_of(token.value, absl::ascii_isgraph)) {
      Fail(Code::kInvalid, "syntax error at {}; names are quoted with \"", Quote(token.source));
    }
    if (word == ";") Fail(Code::kUnsupported, "more than one statement at a time is not supported");
    return token.value;
  }

  static inline const Token kEdge{Token::Kind::kSymbol, ";", ";"};

  std::vector<Token> in_;
  std::map<size_t, Value> parameters_;
  const std::function<std::string(const std::string&)>& place_;
  Respelled out_;
  size_t at_ = 0;
  std::string open_;  // The brackets that are open. A [ is that of a subscript.
  bool in_lambda_head_ = false;
};

}  // namespace

Respelled Respell(std::string_view source, std::vector<Token> tokens,
                  const std::vector<Value>& parameters,
                  const std::function<std::string(const std::string&)>& place) {
  return Respeller(source, std::move(tokens), parameters, place).Run();
}

}  // namespace harrow::full
