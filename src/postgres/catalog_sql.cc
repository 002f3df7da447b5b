#include "postgres/catalog_sql.h"

#include <absl/strings/str_replace.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "full/bridge.h"
#include "postgres/catalog_objects.h"
#include "postgres/failure.h"
#include "sql/mask.h"

namespace harrow::postgres {
namespace {

using sql::Among;
using sql::Token;

bool NeedsNoBrackets(std::string_view function) {
  return Among(function, {"current_catalog", "current_role", "current_schema", "current_user",
                          "session_user"});
}

class Translator {
 public:
  Translator(std::vector<Token> tokens, std::span<const api::Parameter> parameters)
      : tokens_(std::move(tokens)), parameters_(parameters) {
    // All of the catalog is in one schema, so its name can go.
    for (size_t i = 0; i + 1 < tokens_.size(); ++i) {
      if (NameAt(i) == "pg_catalog" && tokens_[i + 1].Is(".")) {
        tokens_[i].source = tokens_[i + 1].source = {};
      }
    }
    std::erase_if(tokens_, [](const Token& it) { return it.source.empty(); });
    sql::CheckOperatorCount(tokens_);
    positions_ = api::ParameterPositions(tokens_);
  }

  std::string Run() {
    for (std::string out;; ++at_) {
      if (at_ >= tokens_.size()) return out;
      const bool joined = at_ > 0 && tokens_[at_].kind == Token::Kind::kSymbol &&
                          tokens_[at_ - 1].kind == Token::Kind::kSymbol &&
                          tokens_[at_ - 1].source.end() == tokens_[at_].source.begin();
      (out += joined ? "" : " ") += Spell();
    }
  }

 private:
  // A word in lower case, a quoted name or a symbol.
  std::string NameAt(size_t i) const {
    if (i >= tokens_.size()) return "";
    return tokens_[i].kind == Token::Kind::kName ? tokens_[i].value : tokens_[i].Word();
  }

  static std::string Prefixed(const std::string& name) {
    return std::string(full::kScratchPrefix) + name;
  }

  // It may take later tokens too.
  std::string Spell() {
    const Token& token = tokens_[at_];
    if (token.kind == Token::Kind::kString || token.kind == Token::Kind::kParameter) {
      return SpellConstant();
    }
    const std::string name = NameAt(at_);
    const std::string next = NameAt(at_ + 1);
    if (name == "information_schema" && next == ".") {
      at_ += 2;
      if (FindCatalogObject("information_" + NameAt(at_)) == nullptr) {
        Refuse("42P01", "information_schema.{} is not supported", Escape(NameAt(at_)));
      }
      return Prefixed("information_" + NameAt(at_)) + (NeedsAlias() ? " AS " + NameAt(at_) : "");
    }
    if (token.Is("collate")) {
      ++at_;
      return "";
    }
    if (token.Is("operator") && next == "(" && NameAt(at_ + 3) == ")") {
      return NameAt((at_ += 3) - 1);
    }
    if (Among(NameAt(at_ - 1), {"::", "as"}) && (NameAt(at_ - 1) == "::" || next == ")")) {
      if (Among(name, {"oid", "xid"})) return "BIGINT";
      if (Among(name, {"name", "char", "regclass", "regnamespace", "regproc", "regprocedure",
                       "regrole", "regtype"})) {
        return "VARCHAR";
      }
      if (name == "jsonb") return "JSON";
    }
    if ((NeedsNoBrackets(token.Word()) || token.Is("user")) && next != "(" &&
        !Among(NameAt(at_ - 1), {".", "as"})) {
      return Prefixed(name) + "()";
    }
    const CatalogObject* object = FindCatalogObject(name);
    if (object != nullptr && object->is_function() == (next == "(") &&
        (next == "(" || name.starts_with("pg_"))) {
      return Prefixed(name);
    }
    return std::string(token.source);
  }

  // A view of information_schema can be called by its bare name, unless it has an alias.
  bool NeedsAlias() const {
    const std::string next = NameAt(at_ + 1);
    return Among(next, {"", ",", ")", "where", "join", "left", "inner", "cross", "on", "group",
                        "order", "limit", "union"});
  }

  std::string SpellConstant() {
    const size_t at = at_;
    const std::string constant = tokens_[at].kind == Token::Kind::kString
                                     ? StringLiteral(tokens_[at].value)
                                     : SpellParameter();
    // A name that is cast to one of these stands for the object's number.
    if (NameAt(at + 1) == "::" && Among(NameAt(at + 2), {"regclass", "regnamespace", "regtype"})) {
      return fmt::format("{}({})", Prefixed("to_" + NameAt(at_ += 2)), constant);
    }
    const bool array = NameAt(at + 1) == "::" && NameAt(at + 3) == "[";
    if ((array || Among(NameAt(at - 2), {"any", "all"})) && constant.starts_with("'{") &&
        constant.ends_with("}'")) {
      return "CAST('[" + constant.substr(2, constant.size() - 4) + "]' AS TEXT[])";
    }
    // PostgreSQL's patterns have this escape unless they name another.
    const bool pattern =
        Among(NameAt(at - 1), {"like", "ilike"}) && !Among(NameAt(at + 1), {"escape", "::", "||"});
    return pattern ? constant + R"( ESCAPE '\')" : constant;
  }

  std::string SpellParameter() const {
    const size_t position = positions_.at(at_);
    if (position >= parameters_.size()) {
      Refuse(state::kProtocolViolation, "the parameter {} has no value", tokens_[at_].source);
    }
    const Datum& value = parameters_[position].value;
    if (value.is_null()) return "CAST(NULL AS VARCHAR)";
    const bool bare = value.kind() == Datum::Kind::kExact || value.kind() == Datum::Kind::kBoolean;
    return bare ? "(" + value.text() + ")" : StringLiteral(value.text());
  }

  std::vector<Token> tokens_;
  std::span<const api::Parameter> parameters_;
  std::map<size_t, size_t> positions_;
  size_t at_ = 0;
};

}  // namespace

bool ReadsCatalog(const std::vector<Token>& tokens) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string name =
        tokens[i].kind == Token::Kind::kName ? tokens[i].value : tokens[i].Word();
    const std::string next = i + 1 < tokens.size() ? tokens[i + 1].Word() : "";
    if (NeedsNoBrackets(tokens[i].Word()) ||
        (Among(name, {"pg_catalog", "information_schema"}) && next == ".")) {
      return true;
    }
    const CatalogObject* object = FindCatalogObject(name);
    if (object == nullptr) continue;
    const bool in_from = i > 0 && Among(tokens[i - 1].Word(), {"from", "join"});
    if (object->is_function() ? next == "(" && !object->duckdb_has_it
                              : in_from && name.starts_with("pg_")) {
      return true;
    }
  }
  return false;
}

std::string TranslateCatalogQuery(const std::string& sql,
                                  std::span<const api::Parameter> parameters) {
  return Translator(sql::Tokenize(sql), parameters).Run();
}

std::string StringLiteral(std::string_view text) {
  if (!IsUtf8(text) || text.find('\0') != std::string_view::npos) {
    Refuse(state::kCharacterNotInRepertoire, "{} is not text", Quote(text));
  }
  return "'" + absl::StrReplaceAll(std::string(text), {{"'", "''"}}) + "'";
}

}  // namespace harrow::postgres
