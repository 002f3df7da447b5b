#include "admin/column_cache.h"

#include "base/byte_reader.h"
#include "cache/recipe.h"
#include "client/sample.h"
#include "client/unknown_column.h"
#include "host/errors.h"
#include "sql/planner.h"
#include "walk/edges.h"
#include "walk/label.h"

namespace harrow::admin {
namespace {

using CacheEntries = std::map<std::string, pb::CacheContents::Entry>;  // By name.

// Of all the table's servers together.
CacheEntries AskCaches(Table& table, bool clear) {
  pb::CacheOrder order;
  order.set_clear(clear);
  CacheEntries all;
  for (const pb::CacheContents& contents : table.AskCaches(order)) {
    for (const pb::CacheContents::Entry& entry : contents.entries()) {
      pb::CacheContents::Entry& total = all[entry.name()];
      total.set_rows(total.rows() + entry.rows());
      total.set_bytes(total.bytes() + entry.bytes());
    }
  }
  return all;
}

std::map<std::string, CacheEntries> AskForTables(TableReader& cluster, const std::string& table,
                                                 bool clear) {
  if (!table.empty()) return {{table, AskCaches(*cluster.Open(table), clear)}};
  std::map<std::string, CacheEntries> tables;
  for (const std::string& name : cluster.ListTables()) {
    try {
      tables[name] = AskCaches(*cluster.Open(name), clear);
    } catch (const Error& error) {
      // It has no shim, or is disabled, dropped or being replaced.
      static constexpr std::array kWithoutCache = {Code::kNoPath, Code::kInvalid, Code::kNotFound,
                                                   Code::kUnfinished};
      const bool hidden = error.code() == Code::kDenied && !clear;
      if (!hidden && std::ranges::count(kWithoutCache, error.code()) == 0) throw;
    }
  }
  return tables;
}

// The column that a segment is of, and what it holds of it.
std::pair<std::string, std::string> DescribeSegment(const std::string& name) {
  const auto parts = ParseMessage<pb::SegmentName>(name, "a segment's name");
  const std::string column =
      parts.has_column() ? parts.column().family() + ":" + parts.column().qualifier() : "rowkey";
  static constexpr std::array kHolds = {"bytes",          "row times",   "cell times",
                                        "oldest times",   "cell counts", "sample",
                                        "delete markers", "edges",       "edge values"};
  std::string holds = kHolds.at(parts.kind());
  for (const pb::SegmentName::Decoder& decoder : parts.decoders()) {
    const std::string& function = decoder.function();
    holds = fmt::format("{}({})", function.substr(function.starts_with('_') ? 1 : 0), holds);
  }
  return {column, holds};
}

std::vector<std::string> SampleColumns(Table& table, const client::ReadOptions& options) {
  constexpr size_t kPlaces = 8;
  constexpr size_t kMaxColumns = 200;
  std::set<std::string> names;
  client::SampleCells(table, kPlaces, options, [&](const client::SampledCell& cell) {
    if (cell.family != walk::kEdgeFamily) {
      names.insert(fmt::format("{}:{}", cell.family, cell.qualifier));
    }
  });
  if (names.size() > kMaxColumns) {
    Fail(Code::kInvalid, "the table has more than {} columns; name those to warm", kMaxColumns);
  }
  return {names.begin(), names.end()};
}

// The segments that SQL reads for those columns.
cache::Recipes RecipesFor(Table& table, const std::vector<std::string>& columns,
                          const client::ReadOptions& options) {
  using Kind = sql::Syntax::Kind;
  const TableInfo& info = table.info();
  if (columns.empty() && (!info.schema.fields().empty() || !info.declaration().empty())) {
    const sql::Plan plan = sql::MakePlan(sql::Parse("SELECT * FROM t", {}), info);
    return cache::QueryRecipes(plan.request.query()).recipes;
  }
  sql::RowChoice choice;
  for (const std::string& name : columns.empty() ? SampleColumns(table, options) : columns) {
    choice.conditions.push_back({Kind::kOperator, "is null", {{Kind::kColumn, name}}});
  }
  const sql::Plan plan = sql::PlanRows(choice, info);
  if (!columns.empty()) {
    if (const auto absent = client::FindAbsentColumn(plan, table, options)) {
      Fail(Code::kInvalid, "no row has {}", *absent);
    }
  }
  return cache::QueryRecipes(plan.request.query()).recipes;
}

// A query reads either all families or just those that it names, and the cache keeps each choice
// apart. These are the likely ones.
std::set<std::set<std::string>> FamilyChoices(const TableInfo& table,
                                              const cache::Recipes& recipes) {
  std::set<std::set<std::string>> choices = {{table.families.begin(), table.families.end()}};
  std::set<std::string> named;
  for (const cache::Recipe& recipe : recipes) {
    if (recipe.parts().has_column()) {
      choices.insert({*named.insert(recipe.parts().column().family()).first});
    }
  }
  if (!named.empty()) choices.insert(named);
  return choices;
}

void ListEntries(const std::map<std::string, CacheEntries>& tables, client::ResultSink& sink) {
  sink.Begin({"table", "column", "holds", "rows", "bytes"});
  for (const auto& [name, entries] : tables) {
    std::multimap<std::pair<std::string, std::string>, pb::CacheContents::Entry> in_order;
    for (const auto& [segment, entry] : entries) in_order.emplace(DescribeSegment(segment), entry);
    for (const auto& [what, entry] : in_order) {
      sink.Add({name, what.first, what.second, Decimal{entry.rows()}, Decimal{entry.bytes()}});
    }
  }
}

void CheckMayWarm(Table& table, const client::ReadOptions& options) {
  if (!options.use_cache) Fail(Code::kUsage, "--no-cache would leave the cache as it is");
  if (options.path == ReadSettings::Path::kCells || options.path == ReadSettings::Path::kClient) {
    Fail(Code::kUsage, "only the path `blocks` has a cache");
  }
  AskCaches(table, false);  // It fails if there is none, or the user may not read the table.
}

// Leaves out the recipes of columns in other families.
void Fill(Table& table, const std::set<std::string>& families, const cache::Recipes& recipes,
          const client::ReadOptions& options, client::Stats& stats) {
  pb::Request request;
  request.mutable_query();
  request.mutable_fill();
  for (const std::string& family : families) request.add_families(family);
  for (const cache::Recipe& recipe : recipes) {
    if (!recipe.parts().has_column() || families.contains(recipe.parts().column().family())) {
      request.mutable_fill()->add_segments(recipe.name());
    }
  }
  bool all_kept = true;
  client::FanOut(table, request, {KeyRange{}}, client::PageOrder::kAny, options, stats,
                 [&](const pb::Reply& page) {
                   all_kept = all_kept && page.filled();
                   return true;
                 });
  if (!all_kept) {
    stats.notes.insert("the cache did not take all of the rows; `harrow doctor` shows its size");
  }
}

void FillEdges(Table& table, const std::string& family, const client::ReadOptions& options,
               client::Stats& stats) {
  cache::Recipes recipes = walk::EdgeRecipes(true);
  recipes.Add(cache::Recipe::Of(cache::Kind::NEWEST));  // These two serve a family with a TTL.
  recipes.Add(cache::Recipe::Of(cache::Kind::SPREAD));
  Fill(table, {family}, recipes, options, stats);
}

}  // namespace

void ShowCache(TableReader& cluster, const std::string& table, client::ResultSink& sink) {
  ListEntries(AskForTables(cluster, table, false), sink);
}

void ClearCache(TableReader& cluster, const std::string& table, client::ResultSink& sink) {
  const auto tables = AskForTables(cluster, table, true);
  sink.Begin({"table", "bytes"});
  for (const auto& [name, entries] : tables) {
    uint64_t bytes = 0;
    for (const auto& [segment, entry] : entries) bytes += entry.bytes();
    sink.Add({name, Decimal{bytes}});
  }
}

void WarmCache(Table& table, const std::vector<std::string>& columns,
               const client::ReadOptions& options, client::Stats& stats, client::ResultSink& sink) {
  CheckMayWarm(table, options);
  const std::vector<std::string>& all = table.info().families;
  const bool edges = columns.empty() && std::ranges::count(all, walk::kEdgeFamily) > 0;
  if (edges) FillEdges(table, std::string(walk::kEdgeFamily), options, stats);
  if (!edges || all.size() > 1) {
    const cache::Recipes recipes = RecipesFor(table, columns, options);
    for (const std::set<std::string>& families : FamilyChoices(table.info(), recipes)) {
      Fill(table, families, recipes, options, stats);
    }
  }
  ListEntries({{table.info().name, AskCaches(table, false)}}, sink);
}

void WarmEdges(Table& table, const std::string& family, const client::ReadOptions& options,
               client::Stats& stats, client::ResultSink& sink) {
  CheckMayWarm(table, options);
  if (!table.info().families.empty()) CheckFamily(table.info(), family);
  FillEdges(table, family, options, stats);
  ListEntries({{table.info().name, AskCaches(table, false)}}, sink);
}

}  // namespace harrow::admin
