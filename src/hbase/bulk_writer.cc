#include "hbase/bulk_writer.h"

#include "hbase/each_server.h"
#include "hbase/row_writer.h"
#include "protocol/wire.h"

namespace harrow::hbase {
namespace {

constexpr uint64_t kLargeBytes = 4 << 20;
constexpr uint64_t kMaxFileBytes = 1 << 30;

}  // namespace

// The rows that one region had when the writing began.
struct BulkWriter::Stretch {
  const RowSpool& rows;
  KeyRange range;
  Rejections rejections = {};
  // Files that are sent again get the same time, and so add no version.
  std::optional<int64_t> time_ms = {};
  uint64_t reported_offset = 0;  // The parts before it count as sent.
};

bool BulkWriter::IsLarge(const RowSpool& rows) { return rows.bytes() >= kLargeBytes; }

void BulkWriter::Write(const RowSpool& rows) {
  if (rows.parts().empty()) return;
  for (const RowSpool::Part& part : rows.parts()) all_rows_ += part.rows;
  const std::vector<Shard> regions = session_.locator.Locate(
      table_, {rows.parts().front().first_row, Successor(rows.parts().back().last_row)});
  std::vector<Stretch> stretches;
  stretches.reserve(regions.size());
  for (const Shard& region : regions) stretches.push_back({rows, region.range});
  OnEachServer(regions, [&](size_t at) {
    try {
      WriteStretch(stretches[at]);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      std::rethrow_exception(failure_);
    }
  });
  for (const Stretch& stretch : stretches) rejections_.Add(stretch.rejections);
}

// A file at a time, each cut to the region that has its first row by then.
void BulkWriter::WriteStretch(Stretch& stretch) {
  if (!IsLarge(stretch.rows)) return Put(stretch, stretch.range);
  for (KeyRange rest = stretch.range;;) {
    const std::span<const RowSpool::Part> parts = stretch.rows.PartsIn(rest);
    if (parts.empty()) return;
    rest.start = std::max(rest.start, parts[0].first_row);
    const auto beyond = std::ranges::find_if(parts, [&](const RowSpool::Part& it) {
      return it.offset - parts[0].offset >= kMaxFileBytes && it.first_row > rest.start;
    });
    const KeyRange most{rest.start, beyond != parts.end() ? beyond->first_row : rest.stop};
    KeyRange file;
    bool loaded = false;
    session_.locator.ForEachRegion(table_, KeyRange::Row(rest.start), [&](const Shard& region) {
      file = Intersect({most}, {region.range}).at(0);
      loaded = Upload(stretch, region, file);
    });
    if (!loaded) return Put(stretch, rest);
    if (file.stop == rest.stop) return;
    rest.start = file.stop;
  }
}

// Returns false if the rows must go as puts.
bool BulkWriter::Upload(Stretch& stretch, const Shard& region, const KeyRange& range) {
  if (const std::lock_guard lock(mutex_); why_puts_) return false;
  harrow::pb::Uploading call;
  call.mutable_families()->Add(stretch.rows.families().begin(), stretch.rows.families().end());
  if (stretch.time_ms) call.set_time_ms(*stretch.time_ms);
  harrow::pb::Uploaded answer;
  const auto send = [&] {
    answer = session_.CallShim<harrow::pb::Uploaded>(region, "Upload", call);
    ThrowIfFailed(answer);
    call.set_id(answer.id());
    stretch.time_ms = answer.time_ms();
  };
  std::optional<std::string> obstacle;
  try {
    obstacle = TryShim(table_, [&] {
      send();  // The shim can refuse before any row has travelled.
      for (const RowSpool::Part& part : stretch.rows.PartsIn(range)) {
        call.set_rows(Take(stretch, part, range));
        send();
      }
      call.clear_rows();
      call.set_last(true);
      send();
    });
  } catch (const Error& error) {
    if (error.code() != Code::kNoPath) throw;
    obstacle = error.what();
  }
  const std::lock_guard lock(mutex_);
  if (obstacle) why_puts_ = obstacle->substr(0, obstacle->find(';'));
  any_file_ = any_file_ || !obstacle;
  return !obstacle;
}

void BulkWriter::Put(Stretch& stretch, const KeyRange& range) {
  RowWriter writer(session_, table_);
  for (const RowSpool::Part& part : stretch.rows.PartsIn(range)) {
    ForEachSpooledRow(Take(stretch, part, range), std::bind_front(&RowWriter::Add, &writer));
  }
  writer.SendWaiting();
  stretch.rejections = writer.rejections();
}

std::string BulkWriter::Take(Stretch& stretch, const RowSpool::Part& part, const KeyRange& range) {
  {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (check_) check_();
    if (watch_.progress) {
      watch_.progress({"sending", sent_rows_,
                       static_cast<double>(sent_rows_) / static_cast<double>(all_rows_)});
    }
    if (part.offset >= stretch.reported_offset && stretch.range.Contains(part.first_row)) {
      sent_rows_ += part.rows;
      stretch.reported_offset = part.offset + 1;
    }
  }
  return stretch.rows.Read(part, range);
}

void BulkWriter::Finish() {
  if (watch_.way && why_puts_) {
    watch_.way(fmt::format("written {}as puts, because {}", any_file_ ? "in part " : "",
                           Escape(*why_puts_)));
  } else if (watch_.way && any_file_) {
    watch_.way("written as HFiles, and bulk loaded");
  }
  rejections_.ThrowIfAny();
}

// Every server gets some of a large table, and no region starts with much more than a file's worth.
std::vector<std::string> SplitsFor(Session& session, const RowSpool& rows) {
  constexpr uint64_t kLeastRegionBytes = 16 << 20;
  const uint64_t most = rows.bytes() / kLeastRegionBytes;
  if (most < 2) return {};
  const uint64_t servers = std::max<size_t>(session.master.ListServers().size(), 1);
  const uint64_t regions = std::min(most, servers * (rows.bytes() / servers / kMaxFileBytes + 1));
  std::vector<std::string> splits;
  for (uint64_t i = 1; i < regions; ++i) {
    const std::string& key = rows.parts()[i * rows.parts().size() / regions].first_row;
    if (splits.empty() || splits.back() != key) splits.push_back(key);
  }
  return splits;
}

}  // namespace harrow::hbase
