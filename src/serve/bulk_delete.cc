#include "serve/bulk_delete.h"

#include "base/escape.h"

namespace harrow {

pipeline::RowConsumer BulkDeleter(const pb::BulkDelete& bulk_delete, pb::Reply::Deleted& deleted) {
  // About what a server can write in a second.
  static constexpr size_t kMaxMarkerBytes = 1 << 20;
  return [&, bytes = size_t{0}](pipeline::PassedRows rows) mutable {
    for (const harrow_row& row : rows) {
      if (row.cell_count == 0) continue;
      deleted.set_rows(deleted.rows() + 1);
      deleted.set_cells(deleted.cells() + row.cell_count);
      if (bulk_delete.action() == pb::BulkDelete::COUNT) continue;
      pb::Deletion& deletion = *deleted.add_deletions();
      deletion.set_row(row.key.data, row.key.size);
      for (const harrow_cell& cell : std::span(row.cells, row.cell_count)) {
        if (cell.timestamp == kEndOfTime) {
          Fail(Code::kUnsupported,
               "row {} has a cell with the greatest timestamp, which no marker can hide: HBase "
               "takes that time for now",
               Quote(pipeline::ViewOf(row.key)));
        }
        pb::Deletion::Marker& marker = *deletion.add_markers();
        marker.set_family(cell.family.data, cell.family.size);
        marker.set_qualifier(cell.qualifier.data, cell.qualifier.size);
        marker.set_timestamp(cell.timestamp);
      }
      bytes += deletion.ByteSizeLong();
    }
    return bytes < kMaxMarkerBytes;
  };
}

}  // namespace harrow
