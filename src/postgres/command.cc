#include "postgres/command.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "base/escape.h"
#include "postgres/catalog_sql.h"
#include "postgres/failure.h"
#include "postgres/types.h"
#include "sql/insert.h"

namespace harrow::postgres {
namespace {

using sql::Token;
using Verb = Command::Verb;

class CommandReader {
 public:
  explicit CommandReader(const std::string& sql) : sql_(sql), tokens_(sql::Tokenize(sql)) {}

  Command Read() {
    std::optional<Command> own = ReadTransaction();
    if (!own) own = ReadSetting();
    if (!own) own = ReadCursor();
    if (!own) return OfHarrow();
    if (at_ < tokens_.size()) FailSyntax();
    return *own;
  }

 private:
  // Takes those words if they all come next.
  bool Take(std::initializer_list<std::string_view> words) {
    const auto rest = std::span(tokens_).subspan(at_);
    const bool found = rest.size() >= words.size() &&
                       std::ranges::equal(rest.first(words.size()), words, {}, &Token::Word);
    if (found) at_ += words.size();
    return found;
  }

  bool TakeAny(std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return Take({word}); });
  }

  [[noreturn]] void FailSyntax() const {
    if (at_ == tokens_.size()) Refuse(state::kSyntaxError, "syntax error: the SQL ends too early");
    Refuse(state::kSyntaxError, "syntax error at {}", Quote(tokens_[at_].source));
  }

  std::string Name() {
    if (at_ == tokens_.size() || tokens_[at_].kind == Token::Kind::kSymbol) FailSyntax();
    const Token& token = tokens_[at_++];
    return token.kind == Token::Kind::kWord ? token.Word() : token.value;
  }

  std::optional<std::string> NameOrAll() {
    return Take({"all"}) ? std::nullopt : std::optional(Name());
  }

  std::string SettingName() {
    if (Take({"time", "zone"})) return "TimeZone";
    if (Take({"names"})) return "client_encoding";
    if (Take({"schema"})) return "search_path";
    if (Take({"session", "authorization"})) return "session_authorization";
    if (Take({"transaction", "isolation", "level"})) return "transaction_isolation";
    std::string name = Name();
    while (Take({"."})) name += "." + Name();
    return name;
  }

  // Of a transaction's modes, only READ ONLY changes anything. It becomes the command's setting.
  Command WithModes(Command command, const std::string& setting) {
    for (; at_ < tokens_.size(); Take({","})) {
      if (Take({"isolation", "level"})) {
        if (Take({"read"}) && TakeAny({"committed", "uncommitted"})) continue;
        Refuse(
            state::kFeatureNotSupported,
            "an isolation level above READ COMMITTED is not supported: HBase has no transactions");
      }
      if (Take({"read", "only"})) {
        command.value = "on";
      } else if (Take({"read", "write"})) {
        command.value = "off";
      } else if (!Take({"deferrable"}) && !Take({"not", "deferrable"})) {
        FailSyntax();
      }
    }
    command.name = command.value ? setting : "transaction_isolation";
    return command;
  }

  std::optional<Command> ReadTransaction() {
    const auto noise = [&] { TakeAny({"transaction", "work"}); };
    if (Take({"begin"}) || Take({"start", "transaction"})) {
      noise();
      return WithModes({Verb::kBegin, tokens_[0].Is("begin") ? "BEGIN" : "START TRANSACTION"},
                       "transaction_read_only");
    }
    if (TakeAny({"commit", "end"})) {
      noise();
      return Command{Verb::kCommit, "COMMIT"};
    }
    if (TakeAny({"rollback", "abort"})) {
      noise();
      if (!Take({"to"})) return Command{Verb::kRollback, "ROLLBACK"};
      Take({"savepoint"});
      return Command{.verb = Verb::kRollbackTo, .tag = "ROLLBACK", .name = Name()};
    }
    const bool release = Take({"release"});
    if (!Take({"savepoint"}) && !release) return {};
    return Command{
        .verb = Verb::kSavepoint, .tag = release ? "RELEASE" : "SAVEPOINT", .name = Name()};
  }

  std::optional<Command> ReadSetting() {
    if (Take({"discard", "all"})) return Command{Verb::kDiscard, "DISCARD ALL"};
    if (Take({"deallocate"})) {
      Take({"prepare"});
      const std::optional<std::string> name = NameOrAll();
      return Command{
          .verb = Verb::kDeallocate, .tag = name ? "DEALLOCATE" : "DEALLOCATE ALL", .name = name};
    }
    if (tokens_.size() == 2 && sql::Among(tokens_[1].Word(), {"tables", "functions"})) return {};
    if (const bool show = Take({"show"}); show || Take({"reset"})) {
      Command command{show ? Verb::kShow : Verb::kSet, show ? "SHOW" : "RESET"};
      if (!Take({"all"})) command.name = SettingName();
      return command;
    }
    if (!Take({"set"})) return {};
    Command command{Verb::kSet, "SET"};
    if (Take({"session", "characteristics", "as", "transaction"})) {
      return WithModes(command, "default_transaction_read_only");
    }
    command.local = Take({"local"}) || (tokens_.size() > 1 && tokens_[1].Is("transaction"));
    if (Take({"transaction"})) return WithModes(command, "transaction_read_only");
    if (tokens_.size() > 2 && !tokens_[2].Is("authorization")) Take({"session"});
    command.name = SettingName();
    TakeAny({"to", "="});
    if (Take({"default"})) return command;
    command.value = Take({"-"}) ? "-" : "";
    for (*command.value += Name(); Take({","});) *command.value += ", " + Name();
    return command;
  }

  std::optional<Command> ReadCursor() {
    if (Take({"close"})) {
      return Command{.verb = Verb::kCloseCursor, .tag = "CLOSE CURSOR", .name = NameOrAll()};
    }
    if (Take({"fetch"})) {
      Command command{.verb = Verb::kFetch, .tag = "FETCH", .rows = 1};
      TakeAny({"forward", "next"});
      if (Take({"all"})) command.rows = UINT64_MAX;
      if (at_ < tokens_.size() && tokens_[at_].kind == Token::Kind::kNumber &&
          !absl::SimpleAtoi(Name(), &command.rows)) {
        FailSyntax();
      }
      TakeAny({"from", "in"});
      command.name = Name();
      return command;
    }
    if (tokens_.size() < 2 || tokens_[1].Is("table") || !Take({"declare"})) return {};
    Command command{.verb = Verb::kDeclareCursor, .tag = "DECLARE CURSOR", .name = Name()};
    Take({"no", "scroll"});
    if (!Take({"cursor"})) FailSyntax();
    command.held = !Take({"without", "hold"}) && Take({"with", "hold"});
    if (!Take({"for"}) || at_ == tokens_.size() ||
        sql::Among(tokens_[at_].Word(), {"declare", "delete"}) ||
        sql::WritesRows(tokens_[at_].Word())) {
      FailSyntax();
    }
    command.sql = sql_.substr(tokens_[at_].at);
    at_ = tokens_.size();
    return command;
  }

  Command OfHarrow() const {
    if (tokens_[0].Is("delete")) return {Verb::kWrite, "DELETE", sql_};
    if (tokens_[0].Is("update")) return {Verb::kWrite, "UPDATE", sql_};
    if (tokens_[0].Is("create")) return {Verb::kWrite, "CREATE TABLE", sql_};
    if (sql::WritesRows(tokens_[0].Word())) return {Verb::kWrite, "INSERT", sql_};
    if (tokens_[0].Is("declare")) return {Verb::kWrite, "DECLARE TABLE", sql_};
    return {ReadsCatalog(tokens_) ? Verb::kCatalog : Verb::kQuery, "SELECT", sql_};
  }

  const std::string& sql_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
};

// PostgreSQL gives a parameter the type of what it stands beside. Harrow reads one of no type as
// it does a quoted constant, so only a cast and a count of rows need one.
uint32_t TypeShownAt(const std::vector<Token>& tokens, size_t at) {
  const auto word = [&](size_t i) { return i < tokens.size() ? tokens[i].Word() : ""; };
  if (sql::Among(word(at - 1), {"limit", "offset", "first", "next"})) return kInt8;
  if (word(at + 1) != "::" && (word(at + 1) != "as" || word(at - 2) != "cast")) return kUnspecified;
  if (word(at + 2) == "timestamp" && word(at + 3) == "with") return kTimestampTz;
  return TypeNamed(word(at + 2));
}

}  // namespace

Command ReadCommand(const std::string& sql) {
  return sql::IsBlank(sql) ? Command() : CommandReader(sql).Read();
}

std::vector<uint32_t> ParameterTypes(const Command& command, std::vector<uint32_t> given) {
  if (command.sql.empty()) return given;
  const std::vector<Token> tokens = sql::Tokenize(command.sql);
  for (const auto& [at, position] : api::ParameterPositions(tokens)) {
    if (position >= UINT16_MAX) {
      Refuse(state::kProgramLimitExceeded, "the limit is {} parameters", UINT16_MAX);
    }
    if (position >= given.size()) given.resize(position + 1, kUnspecified);
    if (given[position] == kUnspecified || given[position] == kUnknown) {
      given[position] = TypeShownAt(tokens, at);
    }
  }
  return given;
}

}  // namespace harrow::postgres
