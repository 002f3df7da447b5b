#include "full/estimates.h"

#include "sql/declaration.h"
#include "sql/syntax_text.h"

namespace harrow::full {

uint64_t Estimates::OfTable(size_t mention) {
  constexpr uint64_t kUsualCellsPerRegion = 10'000'000;
  const Tables::Opened& opened = tables_.opened(mention);
  const auto [cells, added] = cells_.try_emplace(opened.table.get());
  if (added) {
    const std::optional<uint64_t> known = opened.table->EstimateCells();
    cells->second = known ? *known : opened.table->LocateRegions({}).size() * kUsualCellsPerRegion;
  }
  const TableInfo& info = opened.info;
  const size_t columns = std::max({size_t{1}, static_cast<size_t>(info.schema.fields_size()),
                                   sql::ParseDeclaration(info.declaration()).columns.size(),
                                   info.sampled ? info.sampled->size() : 0});
  return 1 + cells->second / (tables_.rows(mention) == sql::RowSource::kRows ? columns : 1);
}

uint64_t Estimates::OfRows(const Scan& scan) {
  if (scan.where.empty()) return OfTable(scan.mention);
  std::string key = tables_.opened(scan.mention).info.name;
  for (const Syntax& condition : scan.where) key += " " + sql::SyntaxText(condition);
  const auto [passing, added] = passing_.try_emplace(key);
  if (added) passing->second = Sample(scan);
  return passing->second;
}

// The first rows of a region in the middle of the scan's ranges stand for all.
uint64_t Estimates::Sample(const Scan& scan) {
  constexpr uint64_t kSampledRows = 500;
  harrow::Table& table = *tables_.opened(scan.mention).table;
  const Scan counting{.mention = scan.mention, .where = scan.where};
  sql::Plan plan = tables_.PlanOf(counting, tables_.StatementOf(counting, false));
  if (std::ranges::all_of(plan.ranges, &KeyRange::IsOneRow)) return plan.ranges.size() + 1;
  std::vector<Shard> shards = table.Locate({});
  const size_t all_shards = shards.size();
  std::erase_if(shards,
                [&](const Shard& it) { return Intersect(plan.ranges, {it.range}).empty(); });
  const uint64_t in_reach = 1 + OfTable(scan.mention) * shards.size() / all_shards;

  client::ReadOptions options = run_.options;
  options.watch = {};
  options.page_rows = kSampledRows;
  options.parallel = 1;
  options.use_cache = false;  // It would be filled with far more rows than these.
  plan.request.mutable_query()->set_skip_bad_cells(true);
  plan.request.set_wanted_rows(kSampledRows);
  const KeyRanges ranges = Intersect(plan.ranges, {shards[shards.size() / 2].range});
  uint64_t estimate = in_reach;
  client::Stats stats;
  try {
    client::FanOut(table, plan.request, ranges, client::PageOrder::kByKey, options, stats,
                   [&](const pb::Reply& page) {
                     const uint64_t passed = page.rows().count();
                     const bool whole = page.covered().stop() == ranges.back().stop;
                     const double share = (static_cast<double>(passed) + 0.5) /
                                          static_cast<double>(page.rows_read() + 1);
                     estimate = whole
                                    ? passed * shards.size()
                                    : static_cast<uint64_t>(share * static_cast<double>(in_reach));
                     return false;
                   });
  } catch (const Error& error) {
    if (error.code() != Code::kInvalid) throw;  // If the statement uses that value, it will say so.
  }
  // These rows are not the statement's, but the traffic is.
  run_.Count({.client_calls = stats.client_calls, .bytes_received = stats.bytes_received});
  return estimate + 1;
}

}  // namespace harrow::full
