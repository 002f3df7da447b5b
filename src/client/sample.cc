#include "client/sample.h"

#include "column/wire_form.h"
#include "sql/planner.h"

namespace harrow::client {

void SampleCells(Table& table, size_t places, ReadOptions options,
                 const std::function<void(const SampledCell&)>& visit) {
  options.page_rows = 100;
  options.parallel = 1;
  const sql::Plan plan =
      sql::MakePlan(sql::Parse("SELECT rowkey, family, qualifier, slice(value, 1, ?) FROM cells(t)",
                               {Decimal{kSampledValueBytes}}),
                    {});
  const std::vector<Shard> shards = table.Locate({});
  places = std::min(places, shards.size());
  Stats stats;
  for (size_t i = 0; i < places; ++i) {
    const KeyRange stretch{shards[i * shards.size() / places].range.start,
                           shards[(i + 1) * shards.size() / places - 1].range.stop};
    FanOut(table, plan.request, {stretch}, PageOrder::kByKey, options, stats,
           [&](const pb::Reply& page) {
             ForEachTextRow(page.rows().batches(), 4, [&](std::span<const std::string_view> it) {
               visit({it[0], it[1], it[2], it[3]});
             });
             return page.rows().count() == 0;
           });
  }
}

}  // namespace harrow::client
