#include "client/look_up.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "host/index_table.h"
#include "protocol/wire.h"

namespace harrow::client {
namespace {

constexpr size_t kMaxEntryRanges = 200'000;

std::string WhyUnusable(const sql::IndexedValues& wanted, const sql::Plan& plan,
                        const ReadOptions& options) {
  if (!options.use_index) return "--no-index was given";
  if (options.wire_path() == pb::CLIENT) return "--path client was given";
  if (!wanted.values) return wanted.scan_reason;
  if (wanted.values->size() > kMaxEntryRanges) return "the condition lists too many values";
  if (std::ranges::all_of(plan.ranges, &KeyRange::IsOneRow)) return "the condition names its rows";
  return "";
}

pb::Hits Probe(Table& table, const pb::Index& index, const KeyRanges& values,
               const ReadOptions& options) {
  pb::LookUp look_up;
  look_up.set_id(index.id());
  look_up.set_time_from_ms(options.time_from_ms());
  look_up.set_time_to_ms(options.time_to_ms());
  for (const KeyRange& range : EntryRanges(values)) ToWire(range, look_up.add_ranges());
  return values.empty() ? pb::Hits() : table.LookUp(look_up);
}

}  // namespace

Reach LookUp(Table& table, const sql::Plan& plan, const ReadOptions& options, Stats& stats) {
  stats.index_choice.clear();
  for (const sql::IndexedValues& wanted : plan.indexed) {
    pb::Hits hits;
    hits.set_scan_reason(WhyUnusable(wanted, plan, options));
    if (hits.scan_reason().empty() && wanted.values) {
      hits = Probe(table, wanted.index, *wanted.values, options);
    }
    KeyRanges gaps;
    std::ranges::transform(hits.gaps(), std::back_inserter(gaps), FromWire);
    gaps = Intersect(gaps, plan.ranges);
    if (hits.scan_reason().empty() && !gaps.empty() && gaps == plan.ranges) {
      hits.set_scan_reason("it may have missed writes, and has yet to catch up");
    }
    if (!hits.scan_reason().empty()) {
      stats.index_choice +=
          fmt::format("{}{} is not used: {}", stats.index_choice.empty() ? "" : "; ",
                      ColumnOf(wanted.index), hits.scan_reason());
      continue;
    }
    std::vector<KeyRange> rows;
    for (ByteReader in(hits.rows()); !in.empty();) rows.push_back(KeyRange::Row(in.Delimited()));
    ++stats.index_look_ups;
    stats.index_hits += rows.size();
    stats.index_choice =
        fmt::format("{} is used: {} hit{}, each checked against its row", ColumnOf(wanted.index),
                    rows.size(), rows.size() == 1 ? "" : "s");
    if (!gaps.empty()) stats.index_choice += "; regions where it has yet to catch up are scanned";
    rows.insert(rows.end(), gaps.begin(), gaps.end());
    return {Intersect(plan.ranges, Unite(std::move(rows))), gaps.empty()};
  }
  return {plan.ranges};
}

}  // namespace harrow::client
