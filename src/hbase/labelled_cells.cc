#include "hbase/labelled_cells.h"

#include "base/escape.h"
#include "base/value.h"
#include "column/wire_form.h"
#include "hbase/client_path.h"
#include "protocol/wire.h"

namespace harrow::hbase {
namespace {

constexpr uint32_t kOneVersion = 0;
constexpr uint32_t kWholeFamily = 2;

// The kind of the marker that is meant for the cell, if there is one.
std::optional<uint32_t> MarkerFor(const pb::Mutation& deletion, std::string_view family,
                                  std::string_view qualifier, uint64_t time) {
  if (deletion.families().empty() && time <= deletion.timestamp()) return kWholeFamily;
  for (const pb::Mutation::Family& markers : deletion.families()) {
    for (const pb::Mutation::Cell& it : markers.cells()) {
      const uint32_t kind = it.delete_kind();
      if (markers.name() == family && (kind == kWholeFamily || it.qualifier() == qualifier) &&
          (kind == kOneVersion ? time == it.timestamp() : time <= it.timestamp())) {
        return kind;
      }
    }
  }
  return {};
}

}  // namespace

bool ClusterHasLabels(Session& session) {
  try {
    session.locator.Locate("hbase:labels");
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound) throw;
    return false;
  }
}

DoomedCells::DoomedCells(Session& session, std::string table, std::vector<pb::Mutation> deletes)
    : session_(session), table_(std::move(table)), deletes_(std::move(deletes)) {
  // A user who may only write cannot be told what is there.
  Tolerate("AccessDeniedException", [&] { before_ = Find(); });
}

std::set<DoomedCells::Place> DoomedCells::Find() {
  std::vector<KeyRange> rows;
  rows.reserve(deletes_.size());
  for (const pb::Mutation& it : deletes_) rows.push_back(KeyRange::Row(it.row()));
  std::set<Place> found;
  for (KeyRanges left = Unite(std::move(rows)); !left.empty();) {
    harrow::pb::Reply page;
    session_.locator.ForEachRegion(table_, KeyRange::Row(left[0].start), [&](const Shard& region) {
      harrow::pb::Request request;
      request.set_versions(INT32_MAX);
      for (const KeyRange& it : Intersect(left, {region.range})) ToWire(it, request.add_ranges());
      page = RunOnClient(session_, region, request);
    });
    left = Intersect(left, Complement({FromWire(page.covered())}));
    ForEachCell(page.rows().batches(), [&](std::string_view family, const Cell& seen) {
      Place cell{std::string(seen.row), std::string(family), std::string(seen.qualifier),
                 seen.timestamp, false};
      for (const pb::Mutation& it :
           std::ranges::equal_range(deletes_, cell.row, {}, &pb::Mutation::row)) {
        const auto kind = MarkerFor(it, cell.family, cell.qualifier, cell.timestamp);
        cell.with_older = kind != kOneVersion;
        if (kind) found.insert(cell);
      }
    });
  }
  return found;
}

void DoomedCells::Finish(const std::set<std::string>& rejected_rows) {
  if (before_.empty()) return;
  // A marker may also have uncovered an older version.
  const auto was_there = [&](const Place& cell) {
    const auto newer = before_.lower_bound(cell);
    return newer != before_.end() && (cell.with_older || newer->timestamp == cell.timestamp) &&
           std::tie(newer->row, newer->family, newer->qualifier) ==
               std::tie(cell.row, cell.family, cell.qualifier);
  };
  for (const Place& cell : Find()) {
    if (!rejected_rows.contains(cell.row) && was_there(cell)) DeleteOnServer(cell);
  }
}

void DoomedCells::DeleteOnServer(const Place& cell) {
  using BulkDelete = harrow::pb::BulkDelete;
  harrow::pb::Deleting call;
  call.mutable_bulk_delete()->set_action(cell.with_older ? BulkDelete::DELETE_COLUMNS
                                                         : BulkDelete::DELETE_VERSIONS);
  harrow::pb::Deletion& deletion = *call.mutable_markers();
  deletion.set_row(cell.row);
  harrow::pb::Deletion::Marker& marker = *deletion.add_markers();
  marker.set_family(cell.family);
  marker.set_qualifier(cell.qualifier);
  marker.set_timestamp(cell.timestamp);
  if (TryShim(table_, [&] {
        session_.locator.ForEachRegion(table_, KeyRange::Row(cell.row), [&](const Shard& region) {
          ThrowIfFailed(session_.CallShim<harrow::pb::Reply>(region, "Delete", call));
        });
      })) {
    Fail(Code::kUnsupported,
         "row {} has a cell with visibility labels, which only the shim can delete; run `harrow "
         "attach {}`, and then this command again",
         Quote(cell.row), table_);
  }
}

}  // namespace harrow::hbase
