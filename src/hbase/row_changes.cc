#include "hbase/row_changes.h"

#include "hbase/each_server.h"
#include "hbase/row_writer.h"
#include "hbase/scan_page.h"

namespace harrow::hbase {
namespace {

pb::Pair FilterOf(std::string_view name, const google::protobuf::MessageLite& settings) {
  pb::Pair filter;
  filter.set_name(fmt::format("org.apache.hadoop.hbase.filter.{}", name));
  filter.set_value(settings.SerializeAsString());
  return filter;
}

pb::Pair BytesComparator(std::string_view bytes) {
  pb::CheckedCall::BinaryComparator comparator;
  comparator.mutable_value()->set_value(std::string(bytes));
  return FilterOf("BinaryComparator", comparator);
}

pb::Pair OtherNames(std::string_view filter, std::string_view name) {
  constexpr uint32_t kNotEqual = 3;
  pb::NameFilter settings;
  settings.mutable_comparison()->set_operation(kNotEqual);
  *settings.mutable_comparison()->mutable_comparator() = BytesComparator(name);
  return FilterOf(filter, settings);
}

// Passes no row in which the column has a cell, unless that has the expected time.
pb::Pair NoOtherCell(const Mutation& expected) {
  constexpr uint32_t kAny = 2;
  pb::FilterList harmless;
  harmless.set_operation(kAny);
  *harmless.add_filters() = OtherNames("FamilyFilter", expected.family);
  *harmless.add_filters() = OtherNames("QualifierFilter", expected.cell.qualifier);
  if (expected.cell.type == CellType::kPut) {
    pb::TimestampsFilter time;
    time.add_timestamps(expected.cell.timestamp);
    *harmless.add_filters() = FilterOf("TimestampsFilter", time);
  }
  pb::SkipFilter skip;
  *skip.mutable_filter() = FilterOf("FilterList", harmless);
  return FilterOf("SkipFilter", skip);
}

pb::Pair HasValue(const Mutation& expected) {
  constexpr uint32_t kEqual = 2;
  pb::ColumnValueFilter settings;
  settings.set_family(std::string(expected.family));
  settings.set_qualifier(std::string(expected.cell.qualifier));
  settings.set_operation(kEqual);
  *settings.mutable_comparator() = BytesComparator(expected.cell.value);
  settings.set_must_exist(true);
  settings.set_only_newest(true);
  return FilterOf("SingleColumnValueFilter", settings);
}

// HoldsCells() as a filter.
pb::Pair FilterFor(RowMutations expected) {
  constexpr uint32_t kAll = 1;
  pb::FilterList all;
  all.set_operation(kAll);
  // This one moves on to the next column after each cell, so the others see no older version.
  pb::PaginationFilter newest;
  newest.set_limit(INT32_MAX);
  newest.set_offset(0);
  *all.add_filters() = FilterOf("ColumnPaginationFilter", newest);
  for (const Mutation& it : expected) {
    *all.add_filters() = NoOtherCell(it);
    if (it.cell.type == CellType::kPut) *all.add_filters() = HasValue(it);
  }
  return FilterOf("FilterList", all);
}

// Changes the rows of one range, a call at a time.
class Changer {
 public:
  Changer(Session& session, std::span<const RowChange> changes, bool maybe_made)
      : session_(session), changes_(changes), rows_(changes.size(), {.maybe_made = maybe_made}) {}

  void ChangeIn(const Shard& region, const KeyRange& range) {
    const auto first = std::ranges::lower_bound(changes_, range.start, {}, &RowChange::row);
    for (size_t at = first - changes_.begin(); at < changes_.size();) {
      constexpr size_t kCallRows = 200;
      constexpr size_t kCallBytes = 2 << 20;
      pb::MultiCall call;
      std::vector<size_t> sent;
      for (size_t bytes = 0; at < changes_.size() && sent.size() < kCallRows && bytes < kCallBytes;
           ++at) {
        if (!range.EndsAfter(changes_[at].row) || !region.range.EndsAfter(changes_[at].row)) break;
        if (rows_[at].outcome) continue;
        bytes += Add(changes_[at], region, call);
        sent.push_back(at);
      }
      if (sent.empty()) return;
      Send(call, sent, region);
    }
  }

  std::vector<ChangeOutcome> Outcomes(Rejections& rejections) const {
    std::vector<ChangeOutcome> outcomes;
    for (const Row& row : rows_) {
      outcomes.push_back(row.outcome.value());
      if (row.outcome == ChangeOutcome::kRejected) rejections.Add(row.rejection);
    }
    return outcomes;
  }

 private:
  struct Row {
    bool maybe_made = false;
    std::optional<ChangeOutcome> outcome = {};
    std::string rejection = {};
  };

  static size_t Add(const RowChange& change, const Shard& region, pb::MultiCall& call) {
    pb::MultiCall::Batch& batch = *call.add_batches();
    NameRegion(region.region, batch.mutable_region());
    batch.set_atomic(true);
    batch.mutable_condition()->set_row(std::string(change.row));
    *batch.mutable_condition()->mutable_filter() = FilterFor(change.read);
    for (const bool puts : {true, false}) {
      pb::Mutation mutation = Gather(change.written, puts);
      if (!mutation.has_row()) continue;
      pb::MultiCall::Action& action = *batch.add_actions();
      action.set_index(batch.actions_size() - 1);
      *action.mutable_mutation() = std::move(mutation);
    }
    return batch.ByteSizeLong();
  }

  void Send(const pb::MultiCall& call, const std::vector<size_t>& sent, const Shard& region) {
    std::vector<bool> maybe_before;
    maybe_before.reserve(sent.size());
    for (const size_t at : sent) maybe_before.push_back(std::exchange(rows_[at].maybe_made, true));
    const auto answer =
        session_.rpc.Call<pb::MultiAnswer>({region.server, kClientService, "Multi"}, call);
    if (answer.batches_size() != std::ssize(sent)) {
      Fail(Code::kCorrupt, "HBase has answered {} of {} writes", answer.batches_size(),
           sent.size());
    }
    std::exception_ptr refusal;
    for (size_t i = 0; i < sent.size(); ++i) {
      try {
        Settle(sent[i], answer.batches(static_cast<int>(i)), maybe_before[i], region);
      } catch (const Error&) {
        if (!refusal) refusal = std::current_exception();
      }
    }
    if (refusal) std::rethrow_exception(refusal);
  }

  void Settle(size_t at, const pb::MultiAnswer::Batch& result, bool maybe_before,
              const Shard& region) {
    Row& row = rows_[at];
    if (const auto reason = RejectionIn(result.exception())) {
      row.outcome = ChangeOutcome::kRejected;
      row.rejection = *reason;
      return;
    }
    ThrowIfRefused(result);
    std::ranges::for_each(result.outcomes(), ThrowIfRefused<pb::MultiAnswer::Outcome>);
    // Only an earlier try can have been ours. Another client may well write the same value.
    row.maybe_made = maybe_before;
    const bool made = result.made() || (maybe_before && IsMade(changes_[at], region));
    row.outcome = made ? ChangeOutcome::kMade : ChangeOutcome::kConflict;
  }

  bool IsMade(const RowChange& change, const Shard& region) {
    pb::Scan scan;
    scan.set_start(std::string(change.row));
    scan.set_stop(Successor(change.row));
    *scan.mutable_filter() = FilterFor(change.written);
    return !ReadScanPage(session_.rpc, region.server, region.region, scan, UINT64_MAX)
                .cells.empty();
  }

  Session& session_;
  std::span<const RowChange> changes_;
  std::vector<Row> rows_;  // Each belongs to the thread of its range.
};

}  // namespace

std::vector<ChangeOutcome> ChangeRows(Session& session, const std::string& table,
                                      std::span<const RowChange> changes, bool maybe_made,
                                      Rejections& rejections) {
  if (changes.empty()) return {};
  const KeyRange all{std::string(changes.front().row), Successor(changes.back().row)};
  const std::vector<Shard> regions = session.locator.Locate(table, all);
  Changer changer(session, changes, maybe_made);
  OnEachServer(regions, [&](size_t at) {
    const KeyRange range = Intersect({all}, {regions[at].range}).at(0);
    session.locator.ForEachRegion(table, range, [&](const Shard& region) {
      changer.ChangeIn(region, Intersect({range}, {region.range}).at(0));
    });
  });
  return changer.Outcomes(rejections);
}

}  // namespace harrow::hbase
