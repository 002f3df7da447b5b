// The input is what a client sends to `harrow serve`: a type, and the body of one message.
#include "fuzz/target.h"
#include "postgres/catalog_sql.h"
#include "postgres/command.h"
#include "postgres/requests.h"
#include "postgres/scram.h"
#include "postgres/settings.h"
#include "postgres/types.h"

namespace harrow::postgres {
namespace {

void ReadStatement(const std::string& sql, const std::vector<uint32_t>& given) {
  const Command command = ReadCommand(sql);
  std::vector<api::Parameter> examples;
  std::ranges::transform(ParameterTypes(command, given), std::back_inserter(examples), ExampleOf);
  if (command.verb == Command::Verb::kCatalog) TranslateCatalogQuery(command.sql, examples);
  if (command.verb == Command::Verb::kQuery) api::EditedSql(command.sql).Bind(examples);
  if (command.verb != Command::Verb::kSet || !command.name) return;
  Settings settings;
  settings.Set(*command.name, command.value);
  settings.statement_timeout();
}

// The length of the statement's name chooses the parameters' type.
void ReadValues(const Bind& bind) {
  bind.formats.CheckFits(bind.values.size());
  const Oid type = AllTypes()[bind.statement.size() % AllTypes().size()].oid;
  for (size_t i = 0; i < bind.values.size(); ++i) {
    ReadParameter(type, bind.formats.IsBinary(i), bind.values[i]);
  }
}

void ReadMessage(char type, std::string_view body) {
  static const Verifier kVerifier("secret");
  if (type == 0) {
    const Greeting greeting = ReadGreeting(body);
    if (const auto* startup = std::get_if<Startup>(&greeting)) {
      Settings().Start(startup->parameters);
    }
  } else if (type == 'p') {
    Scram(kVerifier, ReadSaslStart(body)).Finish(body);
  } else {
    const Request request = ReadRequest(type, body);
    if (const auto* query = std::get_if<Query>(&request)) ReadStatement(query->script, {});
    if (const auto* parse = std::get_if<Parse>(&request)) ReadStatement(parse->sql, parse->types);
    if (const auto* bind = std::get_if<Bind>(&request)) ReadValues(*bind);
  }
}

}  // namespace
}  // namespace harrow::postgres

void harrow::test::Fuzz(std::string_view input) {
  if (!input.empty()) postgres::ReadMessage(input[0], input.substr(1));
}
