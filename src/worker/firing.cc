#include "worker/firing.h"

#include "base/byte_reader.h"

namespace harrow::worker {

plugin::Actions Fire(const pb::Call& call) {
  std::vector<harrow_change> changes;
  std::vector<harrow_written> cells;
  for (ByteReader in(call.changes()); !in.empty();) {
    const auto sized = [&] {
      const std::string_view bytes = in.Bytes(in.Big<uint32_t>());
      return harrow_bytes{bytes.data(), bytes.size()};
    };
    changes.push_back({in.Byte(), sized(), nullptr, in.Big<uint32_t>()});
    for (size_t i = 0; i < changes.back().cell_count; ++i) {
      cells.push_back({{sized(), sized(), sized(), in.Big<int64_t>()}, in.Byte()});
    }
  }
  for (const harrow_written* next = cells.data(); harrow_change & change : changes) {
    change.cells = next;
    next += change.cell_count;
  }
  return plugin::RunTrigger(plugin::Library::Loaded(call.hash()), call.trigger(), call.table(),
                            changes);
}

}  // namespace harrow::worker
