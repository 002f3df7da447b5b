#include "admin/description.h"

#include <absl/strings/ascii.h>

#include "admin/phoenix_catalog.h"
#include "host/index_table.h"
#include "sql/loaded_key.h"

namespace harrow::admin {

Description::Description(TableReader& cluster, const std::string& table,
                         const client::ReadOptions& options)
    : table_(cluster.Open(table)), survey_(table_->info()) {
  constexpr size_t kPlaces = 16;
  try {
    client::SampleCells(*table_, kPlaces, options, std::bind_front(&Survey::Add, &survey_));
  } catch (const Error& error) {
    const bool kept_out = error.code() == Code::kDenied || error.code() == Code::kPaused;
    if (!kept_out || survey_.families().empty()) throw;
    notes_.push_back(fmt::format("no rows were sampled: {}", error.what()));
  }
  if (survey_.phoenix() || survey_.empty()) items_ = ReadPhoenixCatalog(cluster, table, options);
  from_phoenix_ = !items_.empty();
  if (from_phoenix_) return;
  items_ = survey_.Items();
  if (const sql::Declaration declared = sql::DeclarationWithKey(table_->info());
      declared.loaded_key) {
    // They need no line in a declaration.
    std::erase_if(items_, [](const Survey::Item& it) { return it.in_key; });
    for (auto at = items_.begin(); const sql::Declared& part : declared.key) {
      at = items_.insert(at, {true, part.name, part.type, "from `load --key`"}) + 1;
    }
  }
  if (!survey_.overflowed()) return;
  notes_.push_back(fmt::format(
      "only some of the columns are listed; if qualifiers are data, query them with FROM cells({})",
      table));
}

std::string Description::Preface() const {
  if (!guessed()) return "";
  return from_phoenix_ ? "-- From Phoenix's catalog.\n"
                       : "-- Guessed from a sample: check it before you use it.\n";
}

std::string Description::Declaration() const {
  return (guessed() ? DeclarationOf(table_->info().name, items_) : table_->info().declaration()) +
         ";";
}

void Description::List(bool with_declaration, client::ResultSink& sink) const {
  sink.Begin({"item", "name", "type", "detail"});
  for (const std::string& family : survey_.families()) sink.Add({"family", family, {}, {}});
  for (const Shard& region : table_->LocateRegions({})) {
    sink.Add({"region", region.range.start, {}, region.server.empty() ? Value() : region.server});
  }
  for (const Survey::Item& item : items_) {
    sink.Add({item.in_key ? "key part" : "column", item.name, item.type, item.detail});
  }
  for (const pb::Index& index : table_->info().indexes) {
    sink.Add({"index",
              ColumnOf(index),
              {},
              absl::AsciiStrToLower(pb::Index::State_Name(index.state()))});
  }
  if (!with_declaration) return;
  sink.Add({"declaration", table_->info().name, guessed() ? "likely" : "saved", Declaration()});
}

}  // namespace harrow::admin
