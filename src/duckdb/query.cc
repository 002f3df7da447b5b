#include "duckdb/query.h"

namespace harrow::duck {
namespace {

constexpr const char* kStateName = "harrow";
constexpr db::field_id_t kNumberField = 100;

// On one line, and with nothing that a terminal would obey: a message may quote a file's text.
std::string Printable(std::string_view message) {
  constexpr size_t kMaxBytes = 1000;
  std::string line;
  for (size_t i = 0; i < message.size() && (i < kMaxBytes || (message[i] & 0xC0) == 0x80); ++i) {
    const auto byte = static_cast<unsigned char>(message[i]);
    const bool c1_control =
        byte == 0xC2 && i + 1 < message.size() && (message[i + 1] & 0xE0) == 0x80;
    if (byte == '\n' || byte == '\t' || byte == ' ') {
      if (!line.ends_with(' ')) line += ' ';
    } else if (c1_control) {
      line += fmt::format("\\xC2\\x{:02X}", static_cast<unsigned char>(message[++i]));
    } else {
      line +=
          byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02X}", byte) : std::string(1, message[i]);
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

Code CodeOf(db::ExceptionType type) {
  using enum db::ExceptionType;
  if (IsOneOf(type, {IO, INTERNAL, FATAL})) return Code::kIo;
  return IsOneOf(type, {NOT_IMPLEMENTED, MISSING_EXTENSION, AUTOLOAD}) ? Code::kUnsupported
                                                                       : Code::kInvalid;
}

}  // namespace

bool Query::IsOn(db::ClientContext& context) {
  return context.registered_state->Get<Query>(kStateName) != nullptr;
}

Query& Query::Of(db::ClientContext& context) {
  return *context.registered_state->Get<Query>(kStateName);
}

void Query::Attach(db::ClientContext& context, db::shared_ptr<Query> query) {
  context.registered_state->Insert(kStateName, std::move(query));
}

size_t Query::PieceAt(size_t offset) const {
  const auto next =
      std::ranges::upper_bound(statement.pieces, offset, {}, &full::Respelled::Piece::at);
  return next - statement.pieces.begin() - 1;
}

std::optional<sql::SourceSpan> Query::SpanOf(db::QueryLocation location) const {
  if (!location.IsValid()) return {};
  return statement.pieces[PieceAt(location.offset)].span;
}

std::optional<Syntax> Query::LiteralOf(const db::ParsedExpression& expression) const {
  const auto& pieces = statement.pieces;
  if (const auto* parameter = As<db::ParameterExpression>(expression)) {
    const size_t piece = std::strtoul(parameter->Identifier().c_str(), nullptr, 10) - 1;
    if (piece >= pieces.size() || !pieces[piece].literal) {
      Fail(Code::kInvalid, "parameters are all ? or all $1, $2 and so on");
    }
    return pieces[piece].literal;
  }
  const auto* constant = As<db::ConstantExpression>(expression);
  if (constant == nullptr) return {};
  const db::Literal& literal = constant->GetLiteral();
  if (literal.IsNull()) return Syntax();
  if (literal.kind == db::LiteralKind::BOOLEAN) {
    return Syntax{.literal = db::BooleanValue::Get(literal.ToValue())};
  }
  if (literal.IsNumeric()) return host.Number(db::StringUtil::Replace(literal.text, "_", ""));
  if (literal.kind != db::LiteralKind::STRING) return {};
  Syntax text{.literal = literal.text};
  if (const db::QueryLocation location = expression.GetQueryLocation(); location.IsValid()) {
    text.spelling = pieces[PieceAt(location.offset)].literal.value_or(text).spelling;
  }
  return text;
}

void Query::Save(db::Serializer& out, const db::FunctionData& data, Query& query) {
  out.WriteProperty<db::idx_t>(kNumberField, "number", query.saved.size());
  query.saved.push_back(data.Copy());
}

db::unique_ptr<db::FunctionData> Query::Restore(db::Deserializer& in) {
  const auto number = in.ReadProperty<db::idx_t>(kNumberField, "number");
  return Of(in.Get<db::ClientContext&>()).saved.at(number)->Copy();
}

void ThrowThroughDuckDb(const Error& error) {
  db::unordered_map<std::string, std::string> extra = {
      {"harrow_code", std::to_string(static_cast<int>(error.code()))}};
  if (const auto* placed = dynamic_cast<const sql::ErrorAt*>(&error)) {
    extra["harrow_start"] = std::to_string(placed->span().start);
    extra["harrow_size"] = std::to_string(placed->span().size);
  }
  // TRY catches only the first of these.
  const auto type =
      error.code() == Code::kInvalid ? db::ExceptionType::INVALID_INPUT : db::ExceptionType::IO;
  throw db::Exception(extra, type, error.what());
}

Error ErrorFrom(const db::ErrorData& error) {
  const auto& extra = error.ExtraInfo();
  if (extra.contains("harrow_code")) {
    return {static_cast<Code>(std::stoi(extra.at("harrow_code"))), error.RawMessage()};
  }
  if (error.Type() == db::ExceptionType::OUT_OF_MEMORY) {
    return {Code::kInvalid, "the statement needs more than --memory allows, even with spilling"};
  }
  if (error.RawMessage().starts_with("Overflow in HUGEINT addition")) {
    return {Code::kInvalid, "a sum needs more than 38 digits"};
  }
  // What follows these is about DuckDB's own shell and settings.
  std::string message = error.RawMessage();
  for (const char* advice :
       {"\n\nLINE ", "\n\nPlease try installing", "\nThis error signals an assertion",
        "\n\nStack Trace:", "\n\tCandidate functions:", "\nAlternatively, consider enabling"}) {
    message.resize(std::min(message.find(advice), message.size()));
  }
  return {CodeOf(error.Type()), Printable(message)};
}

void Query::Throw(const db::ErrorData& error) const {
  if (error.Type() == db::ExceptionType::INTERRUPT) host.CheckTime();
  const auto& extra = error.ExtraInfo();
  std::string message = ErrorFrom(error).what();
  for (const auto& [used, given] : respelled_names) {
    message = db::StringUtil::Replace(message, used, given);
  }
  const Error plain(ErrorFrom(error).code(), message);
  if (extra.contains("harrow_start")) {
    throw sql::ErrorAt(plain,
                       {std::stoul(extra.at("harrow_start")), std::stoul(extra.at("harrow_size"))});
  }
  const bool at_end = std::string_view(plain.what()).starts_with("syntax error at end");
  if (at_end) {
    const sql::SourceSpan last = statement.pieces.back().span;
    throw sql::ErrorAt({Code::kInvalid, "syntax error: the SQL ends too early"},
                       {last.start + last.size, 0});
  }
  if (!extra.contains("position")) throw Error(plain);
  const sql::SourceSpan span = statement.pieces[PieceAt(std::stoul(extra.at("position")))].span;
  if (!std::string_view(plain.what()).starts_with("syntax error at")) {
    throw sql::ErrorAt(plain, span);
  }
  const std::string typed =
      Printable(std::string_view(statement.source).substr(span.start, span.size));
  throw sql::ErrorAt({Code::kInvalid, fmt::format("syntax error at '{}'", typed)}, span);
}

}  // namespace harrow::duck
