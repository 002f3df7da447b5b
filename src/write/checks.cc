#include "write/checks.h"

#include "admin/phoenix_catalog.h"
#include "base/escape.h"
#include "client/read.h"
#include "client/result_sink.h"
#include "functions/encodings.h"
#include "write/row_key.h"

namespace harrow::write {
namespace {

// A wrong hash, or a part that is not declared, would put rows where their owner never looks.
void CheckKeysComeBack(const std::shared_ptr<Table>& table, const sql::Declaration& declaration,
                       const client::ReadOptions& options) {
  constexpr uint64_t kSampledKeys = 32;
  sql::Statement select{.items = {{{sql::Syntax::Kind::kColumn, "rowkey"}, "rowkey"}},
                        .limit = kSampledKeys};
  for (const sql::Declared& part : declaration.key) {
    select.items.push_back({{sql::Syntax::Kind::kColumn, part.name}, part.name});
  }
  client::ReadOptions lenient = client::ReadOptions::Until(options.deadline);
  lenient.skip_bad_cells = true;
  client::Stats unused;
  const auto sample = client::RunPlan(table, sql::MakePlan(select, table->info()), lenient, unused);
  while (const std::optional<ResultBatch> batch = sample->Next()) {
    for (const uint16_t row : batch->rows) {
      std::vector<TypedValue> parts;
      for (size_t i = 1; i < batch->columns.size(); ++i) {
        parts.push_back({sample->fields()[i].type, batch->columns[i]->Get(row)});
      }
      if (std::ranges::any_of(parts, &TypedValue::is_null)) continue;
      const std::string stored = ValueToText(batch->columns[0]->Get(row));
      const std::string made = MakeRowKey(declaration, parts);
      if (made == stored) continue;
      Fail(Code::kInvalid,
           "the declared parts of the key {} would make the key {}, so new keys would be wrong; "
           "mend "
           "the ROWKEY and any HASH, or give the whole rowkey",
           Quote(stored), Quote(made));
    }
  }
}

}  // namespace

std::optional<std::string> CheckWritable(TableReader& cluster, const std::shared_ptr<Table>& table,
                                         const Destination& destination, bool new_keys,
                                         const client::ReadOptions& options) {
  const std::string& name = table->info().name;
  const sql::Declaration& declaration = destination.declaration();
  std::optional<std::string> first_key;
  bool marked = false;
  client::RowVisitor look([&](const Row& cell) {
    if (!first_key) first_key = std::get<std::string>(cell[0]);
    marked |=
        functions::IsPhoenixMarker(std::get<std::string>(cell[2]), std::get<std::string>(cell[4]));
  });
  client::Stats unused;
  const client::ReadOptions plain = client::ReadOptions::Until(options.deadline);
  look.Pour(*client::ScanCells(table, {}, 1, plain, unused));
  if (marked || declaration.marker || !first_key) {
    try {
      if (const auto obstacle = admin::FindPhoenixObstacle(cluster, name, plain)) {
        Fail(Code::kUnsupported, "only Phoenix may write to table {}: {}", Quote(name), *obstacle);
      }
    } catch (const Error& error) {
      if (error.code() != Code::kDenied) throw;
      if (marked || declaration.marker) {
        Fail(Code::kDenied,
             "table {} may have Phoenix's indexes, and its catalog cannot be read: {}", Quote(name),
             error.what());
      }
    }
    marked =
        marked || (!declaration.marker && !admin::ReadPhoenixCatalog(cluster, name, plain).empty());
  }
  if (marked && !declaration.marker) {
    Fail(Code::kInvalid,
         "table {} is Phoenix's, so its declaration needs the PHOENIX MARKER; `harrow describe {} "
         "--declaration` offers one while the table has no declaration",
         Quote(name), name);
  }
  if (new_keys && first_key) CheckKeysComeBack(table, declaration, options);
  return first_key;
}

}  // namespace harrow::write
