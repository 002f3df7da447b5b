#include "client/sample.h"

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
             for (ByteReader in(page.rows().values()); !in.empty();) {
               const auto text = [&] { return std::get<std::string_view>(ReadValue(in)); };
               visit({text(), text(), text(), text()});
             }
             return page.rows().count() == 0;
           });
  }
}

}  // namespace harrow::client
