// The input is a frame from a server, less its size. It is read as the answer to a scan if it has
// cells, and otherwise as a page of the first sample query.
#include "aggregate/group_merger.h"
#include "fuzz/queries.h"
#include "fuzz/target.h"
#include "hbase/rpc/answer.h"
#include "hbase/scan_page.h"
#include "protocol/wire.h"
#include "support/cells.h"

void harrow::test::Fuzz(std::string_view input) {
  const hbase::Answer answer = hbase::ParseAnswer(std::string(input), 1);
  if (!answer.cells.empty()) {
    ParseMessage<hbase::pb::ScanAnswer>(answer.message, "the answer");
    hbase::ScanPage{std::string(answer.cells)}.ForEach(
        [](std::string_view, const Cell& cell) { OwnedCell::Of(cell); });
    return;
  }
  const auto page = ParseMessage<pb::Reply>(hbase::EndpointResult(answer.message), "the page");
  ThrowIfFailed(page);
  static const pb::Query kQuery = SampleRequests()[0].query();
  aggregate::GroupMerger groups(kQuery, 1 << 20);
  groups.Add(page.groups());
  groups.Add(page.groups());
  groups.Finish();
  std::vector<Vector> row;
  for (const pb::Type type : {pb::TEXT, pb::DECIMAL, pb::DECIMAL, pb::TEXT, pb::DECIMAL,
                              pb::DECIMAL, pb::DOUBLE, pb::DECIMAL, pb::DOUBLE, pb::DECIMAL}) {
    row.emplace_back(type);
  }
  for (const auto reader = groups.Read(UINT64_MAX); reader->Read(row) > 0;) {
  }
}
