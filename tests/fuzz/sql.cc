// The input is a statement. It is planned and explained, which works out all of its constants.
#include "fuzz/target.h"
#include "sql/steps.h"

void harrow::test::Fuzz(std::string_view input) {
  sql::Statement statement = sql::Parse(input);
  TableInfo table{"t", {"d"}};
  table.assumed =
      "DECLARE TABLE t (ROWKEY (SALT HEX WIDTH 1 BUCKETS 2, day date, who text UNTIL '|',"
      " id BINARY long EPOCH SECONDS REVERSED), n integer FROM j FIELD '$.n')";
  if (statement.verb == sql::Verb::kDeclare) {
    table.assumed = statement.declaration;
    sql::CheckDeclaration(table);
    statement = sql::Parse("SELECT * FROM t WHERE day = '2024-01-05' AND who < 'b' AND id = 7");
  }
  const sql::Plan plan = sql::MakePlan(statement, table);
  sql::ServerSteps(statement, plan);
  sql::ClientSteps(statement, plan);
}
