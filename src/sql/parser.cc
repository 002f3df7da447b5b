#include "sql/parser.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <pg_query.h>

#include "base/escape.h"
#include "sql/declaration.h"
#include "sql/expression_reader.h"

namespace harrow::sql {
namespace {

class StatementReader : public ExpressionReader {
 public:
  using ExpressionReader::ExpressionReader;

  Statement ReadSelect(Json node) {
    if (Text(node["op"]) != "SETOP_NONE") Refuse(Text(node["op"]));
    AllowOnly(node,
              {"distinctClause", "targetList", "fromClause", "whereClause", "groupClause",
               "havingClause", "sortClause", "limitCount", "limitOffset", "limitOption", "op"});
    Statement select;
    ReadTable(List(node["fromClause"]), select);
    for (const Json on : List(node["distinctClause"])) {
      if (!on.fields().empty()) Refuse("DISTINCT ON");
      select.distinct = true;
    }
    for (const Json item : List(node["targetList"])) {
      select.items.push_back(ReadItem(item["ResTarget"]));
    }
    if (select.items.empty()) Fail(Code::kInvalid, "SELECT lists nothing");
    if (Has(node["whereClause"])) select.where = Read(node["whereClause"]);
    select.group_by = ReadAll(node["groupClause"]);
    if (Has(node["havingClause"])) select.having = Read(node["havingClause"]);
    for (const Json item : List(node["sortClause"])) {
      const Json key = item["SortBy"];
      select.order_by.emplace_back(Read(key["node"]),
                                   SortOrder{Text(key["sortby_dir"]) == "SORTBY_DESC",
                                             Text(key["sortby_nulls"]) == "SORTBY_NULLS_FIRST"});
    }
    ReadCount(node["limitCount"], "LIMIT", select.limit);
    ReadCount(node["limitOffset"], "OFFSET", select.offset);
    return select;
  }

  Statement ReadDelete(Json node) {
    AllowOnly(node, {"relation", "whereClause"});
    Statement statement{.verb = Verb::kDelete};
    ReadRelation(node["relation"], statement);
    if (Has(node["whereClause"])) statement.where = Read(node["whereClause"]);
    return statement;
  }

  Statement ReadUpdate(Json node) {
    if (Has(node["fromClause"])) Refuse("FROM in an UPDATE");
    AllowOnly(node, {"relation", "targetList", "whereClause"});
    Statement statement{.verb = Verb::kUpdate};
    ReadRelation(node["relation"], statement);
    for (const Json item : List(node["targetList"])) {
      const Json target = item["ResTarget"];
      if (Has(target["indirection"])) Refuse("a dot in the name after SET");
      statement.items.push_back({Read(target["val"]), Unmask(Text(target["name"]))});
    }
    if (Has(node["whereClause"])) statement.where = Read(node["whereClause"]);
    return statement;
  }

  std::vector<std::vector<Syntax>> ReadValues(Json node) {
    AllowOnly(node, {"valuesLists", "limitOption", "op"});
    if (Text(node["op"]) != "SETOP_NONE") Refuse(Text(node["op"]));
    std::vector<std::vector<Syntax>> rows;
    for (const Json row : List(node["valuesLists"])) rows.push_back(ReadAll(row["List"]["items"]));
    return rows;
  }

 private:
  void ReadTable(const std::vector<Json>& from, Statement& select) {
    if (from.empty()) Refuse("SELECT without FROM");
    if (from.size() > 1) Refuse("JOIN (several tables in FROM)");
    const auto [type, table] = from[0].fields().at(0);
    if (type == "RangeVar") return ReadRelation(table, select);
    if (type != "RangeFunction") Refuse(type);
    AllowOnly(table, {"functions", "alias"});
    const Syntax call = Read(List(List(table["functions"])[0]["List"]["items"])[0]);
    if (!Among(call.name, {"cells", "versions"}) || call.arguments.size() != 1) Refuse(type);
    const Syntax& name = call.arguments[0];
    const auto* quoted = std::get_if<std::string>(&name.literal);
    if (quoted == nullptr && name.kind != Syntax::Kind::kColumn) Refuse(type);
    select.source = call.name == "cells" ? RowSource::kCells : RowSource::kVersions;
    select.table = table_ = quoted != nullptr ? *quoted : name.name;
    ReadAlias(table);
  }

  void ReadRelation(Json table, Statement& statement) {
    AllowOnly(table, {"schemaname", "relname", "inh", "relpersistence", "alias"});
    statement.table = table_ = Unmask(Text(table["relname"]));
    statement.dotted = Has(table["schemaname"]);
    if (statement.dotted) statement.table.insert(0, Unmask(Text(table["schemaname"])) + ":");
    if (NamesCatalog(statement)) Refuse("the catalog");
    ReadAlias(table);
  }

  void ReadAlias(Json table) {
    if (!Has(table["alias"])) return;
    AllowOnly(table["alias"], {"aliasname"});
    table_ = Unmask(Text(table["alias"]["aliasname"]));
  }

  SelectItem ReadItem(Json node) {
    SelectItem item{Read(node["val"]), Unmask(Text(node["name"])), Has(node["name"])};
    if (item.has_alias) return item;
    if (item.value.kind == Syntax::Kind::kColumn) {
      item.label = item.value.name;
      return item;
    }
    const auto first = std::ranges::lower_bound(tokens_, node["location"].count().value_or(0), {},
                                                &Token::masked_at);
    auto end = first;
    const auto at_end = [&] {
      return end->Is(",") || (end->Is("from") && !end[-1].Is("distinct"));
    };
    for (int depth = 0; depth > 0 || !at_end(); ++end) {
      depth += static_cast<int>(end->Is("(")) - static_cast<int>(end->Is(")"));
    }
    item.label.assign(first->source.begin(), end[-1].source.end());
    return item;
  }

  void ReadCount(Json node, std::string_view clause, uint64_t& count) {
    if (!Has(node) || Has(node["A_Const"]["isnull"])) return;
    const Syntax syntax = Read(node);
    if (syntax.kind != Syntax::Kind::kLiteral) Refuse(fmt::format("an expression in {}", clause));
    const auto* number = std::get_if<Decimal>(&syntax.literal);
    if (number == nullptr || number->scale != 0 || number->units < 0) {
      Pointing([&] { return syntax.span; },
               [&] { Fail(Code::kInvalid, "{} takes a whole number, 0 or more", clause); });
    }
    count = static_cast<uint64_t>(std::min<Int128>(number->units, INT64_MAX));
  }
};

[[noreturn]] void FailSyntax(const MaskedStatement& masked, const PgQueryError& error) {
  const std::string_view message = error.message;
  if (!message.starts_with("syntax error")) {
    Lack(Code::kInvalid, "the SQL cannot be parsed: {}", message.substr(0, message.find(" at or")));
  }
  const auto token = std::ranges::lower_bound(
      masked.tokens, static_cast<size_t>(error.cursorpos - 1), {}, &Token::masked_at);
  if (token == masked.tokens.end()) {
    const SourceSpan last = masked.tokens.back().span();
    throw ErrorAt(Lacking(Code::kInvalid, "syntax error: the SQL ends too early"),
                  {last.start + last.size, 0});
  }
  const auto from = token - std::min<ptrdiff_t>(3, token - masked.tokens.begin());
  const std::string problem = fmt::format(
      "syntax error at {}, in {}{}", Quote(token->source),
      Quote({from->source.begin(), token->source.end()}),
      token->kind == Token::Kind::kWord ? "; if that is a name, put it in double quotes" : "");
  throw ErrorAt(Lacking(Code::kInvalid, problem), token->span());
}

// Gives `read` a reader and the statement's tree.
template <class Read>
auto ParseWithPostgres(std::vector<Token> tokens, const std::vector<Value>& parameters, Read read) {
  const MaskedStatement masked = Mask(std::move(tokens));
  StatementReader reader(masked.tokens, parameters);
  const PgQueryParseResult result = pg_query_parse(masked.text.c_str());
  const absl::Cleanup free_result = [&] { pg_query_free_parse_result(result); };
  if (result.error != nullptr) FailSyntax(masked, *result.error);

  constexpr int kMaxDepth = 1024;  // What reads the tree recurses.
  rapidjson::Document document;
  document.Parse<rapidjson::kParseIterativeFlag>(result.parse_tree);
  const Json tree(&document);
  if (tree.NestsDeeperThan(kMaxDepth)) {
    Fail(Code::kInvalid, "the statement nests past the limit, which is at least 200 levels");
  }
  const std::vector<Json> statements = List(tree["stmts"]);
  if (statements.size() != 1) {
    Fail(Code::kUnsupported, "more than one statement at a time is not supported");
  }
  return read(reader, statements[0]["stmt"]);
}

Statement ReadStatement(StatementReader& reader, Json statement) {
  if (Has(statement["UpdateStmt"])) return reader.ReadUpdate(statement["UpdateStmt"]);
  if (Has(statement["DeleteStmt"])) return reader.ReadDelete(statement["DeleteStmt"]);
  if (!Has(statement["SelectStmt"])) Refuse("that statement");
  return reader.ReadSelect(statement["SelectStmt"]);
}

// DESCRIBE [namespace.]table. DuckDB describes a query or a file.
Statement ParseDescribe(const std::vector<Token>& tokens) {
  const auto is_name = [&](size_t at) {
    return tokens[at].kind == Token::Kind::kWord || tokens[at].kind == Token::Kind::kName;
  };
  Statement statement{.verb = Verb::kDescribe, .dotted = tokens.size() == 4 && tokens[2].Is(".")};
  if ((tokens.size() != 2 && !statement.dotted) || !is_name(1) || !is_name(tokens.size() - 1)) {
    Refuse("DESCRIBE of anything but a table");
  }
  statement.table = statement.dotted ? tokens[1].value + ":" + tokens[3].value : tokens[1].value;
  if (NamesCatalog(statement)) Refuse("the catalog");
  return statement;
}

}  // namespace

bool NamesCatalog(const Statement& statement) {
  return statement.dotted && (absl::StartsWithIgnoreCase(statement.table, "information_schema:") ||
                              absl::StartsWithIgnoreCase(statement.table, "pg_catalog:"));
}

Verb TakeExplain(std::vector<Token>& tokens) {
  const auto take = [&](std::string_view word) {
    const bool found = tokens.size() > 1 && tokens[0].Is(word);
    if (found) tokens.erase(tokens.begin());
    return found;
  };
  if (!take("explain")) return Verb::kSelect;
  return take("analyze") ? Verb::kAnalyze : Verb::kExplain;
}

Statement Parse(std::string_view sql, const std::vector<Value>& parameters) {
  std::vector<Token> tokens = Tokenize(sql);
  const Verb verb = TakeExplain(tokens);
  const std::string first = tokens[0].Word();
  const bool query = Among(
      first, {"select", "with", "from", "(", "values", "table", "pivot", "unpivot", "summarize"});
  if (verb != Verb::kSelect && !query) {
    Fail(Code::kUnsupported, "EXPLAIN of anything but SELECT is not supported");
  }
  if (first == "declare") {
    const Declaration declared = ParseTypedDeclaration(sql);
    return {.verb = Verb::kDeclare,
            .table = declared.table,
            .declaration = declared.empty() ? "" : TextToSave(tokens),
            .dotted = declared.dotted};
  }
  if (first == "show" && tokens.size() == 2) {
    if (tokens[1].Is("functions")) return {Verb::kShowFunctions};
    if (tokens[1].Is("tables")) return {Verb::kShowTables};
  }
  if (Among(first, {"describe", "desc"})) return ParseDescribe(tokens);
  if ((query || first == "copy") && !Among(first, {"select", "("})) {
    Refuse(absl::AsciiStrToUpper(first));
  }
  if (tokens[0].kind == Token::Kind::kWord && !Among(first, {"select", "delete", "update"})) {
    const std::string problem = Escape(absl::AsciiStrToUpper(tokens[0].value)) +
                                " is not supported; a statement is SELECT, EXPLAIN, COPY ... TO, "
                                "INSERT, UPDATE, DELETE, CREATE TABLE ... AS, DECLARE TABLE, "
                                "DESCRIBE, SHOW TABLES or SHOW FUNCTIONS";
    throw ErrorAt({Code::kUnsupported, problem}, tokens[0].span());
  }
  Statement statement = ParseWithPostgres(std::move(tokens), parameters, ReadStatement);
  if (verb != Verb::kSelect) statement.verb = verb;
  return statement;
}

std::vector<std::vector<Syntax>> ParseValues(std::string_view sql,
                                             const std::vector<Value>& parameters) {
  return ParseWithPostgres(Tokenize(sql), parameters, [](StatementReader& reader, Json statement) {
    return reader.ReadValues(statement["SelectStmt"]);
  });
}

// Nothing can follow the condition of a DELETE, so nothing else can hide in the text.
Syntax ParseCondition(std::string_view text) {
  return Parse(fmt::format("DELETE FROM t WHERE {}", text)).where.value();
}

}  // namespace harrow::sql
