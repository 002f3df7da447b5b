#include "hbase/row_writer.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "base/escape.h"
#include "hbase/labelled_cells.h"

namespace harrow::hbase {
namespace {

constexpr size_t kBatchBytes = 2 << 20;
constexpr size_t kBatchMutations = 4000;  // HBase warns of batches over 5000.

}  // namespace

pb::Mutation Gather(RowMutations row, bool puts) {
  constexpr uint32_t kPut = 2;
  constexpr uint32_t kDelete = 3;
  pb::Mutation out;
  for (const auto& [family, cell] : row) {
    if ((cell.type == CellType::kPut) != puts) continue;
    out.set_row(std::string(cell.row));
    out.set_kind(puts ? kPut : kDelete);
    if (family.empty()) {
      out.set_timestamp(static_cast<uint64_t>(cell.timestamp));
      continue;
    }
    if (out.families().empty() || out.families().rbegin()->name() != family) {
      out.add_families()->set_name(std::string(family));
    }
    pb::Mutation::Cell& added = *out.mutable_families()->rbegin()->add_cells();
    added.set_qualifier(std::string(cell.qualifier));
    added.set_timestamp(static_cast<uint64_t>(cell.timestamp));
    if (puts) {
      added.set_value(std::string(cell.value));
    } else {
      added.set_delete_kind(cell.type == CellType::kDeleteFamily   ? 2
                            : cell.type == CellType::kDeleteColumn ? 1
                                                                   : 0);
    }
  }
  return out;
}

std::optional<std::string> RejectionIn(const pb::Pair& exception) {
  constexpr std::string_view kStart = "FailedSanityCheckException: Harrow: ";
  const std::string line = exception.value().substr(0, exception.value().find('\n'));
  const size_t at = line.find(kStart);
  if (at == std::string::npos) return {};
  return Escape(Unescape(line.substr(at + kStart.size())));
}

void RowWriter::Add(RowMutations row) {
  for (const bool puts : {false, true}) {
    pb::Mutation mutation = Gather(row, puts);
    if (!mutation.has_row()) continue;
    waiting_bytes_ += mutation.ByteSizeLong();
    (puts ? puts_ : markers_).push_back(std::move(mutation));
  }
  if (waiting_bytes_ >= kBatchBytes || std::max(puts_.size(), markers_.size()) >= kBatchMutations) {
    SendWaiting();
  }
}

void RowWriter::Flush() {
  SendWaiting();
  rejections_.ThrowIfAny();
}

// Puts go first, so that a row whose puts are rejected does not lose columns either.
void RowWriter::SendWaiting() {
  SendAll(puts_);
  std::optional<DoomedCells> doomed;
  if (!markers_.empty() && ClusterHasLabels(session_)) doomed.emplace(session_, table_, markers_);
  SendAll(markers_);
  if (doomed) doomed->Finish(rejected_);
  rejected_.clear();
  waiting_bytes_ = 0;
}

void RowWriter::SendAll(std::vector<pb::Mutation>& waiting) {
  std::erase_if(waiting, [&](const pb::Mutation& it) { return rejected_.contains(it.row()); });
  if (waiting.empty()) return;
  session_.locator.ForEachRegion(table_, {waiting.front().row(), Successor(waiting.back().row())},
                                 [&](const Shard& region) { Send(waiting, region); });
  waiting.clear();
}

bool RowWriter::NoteRejection(const pb::MultiAnswer::Outcome& outcome, const std::string& row) {
  const std::optional<std::string> reason = RejectionIn(outcome.exception());
  if (!reason) return false;
  rejections_.Add(*reason);
  rejected_.insert(row);
  return true;
}

// What is written is never sent again: HBase may take only a few wide rows of any one batch.
void RowWriter::Send(std::vector<pb::Mutation>& waiting, const Shard& region) {
  for (;;) {
    pb::MultiCall call;
    auto& batch = *call.add_batches();
    NameRegion(region.region, batch.mutable_region());
    for (uint32_t i = 0; i < waiting.size(); ++i) {
      if (!region.range.Contains(waiting[i].row())) continue;
      auto& action = *batch.add_actions();
      action.set_index(i);
      action.mutable_mutation()->Swap(&waiting[i]);  // Lent: a copy costs as much as all the rest.
    }
    if (batch.actions().empty()) return;

    absl::Cleanup give_back = [&] {
      for (auto& action : *batch.mutable_actions()) {
        action.mutable_mutation()->Swap(&waiting[action.index()]);
      }
    };
    const auto answer =
        session_.rpc.Call<pb::MultiAnswer>({region.server, kClientService, "Multi"}, call);
    std::move(give_back).Invoke();
    for (const auto& result : answer.batches()) {
      for (const pb::MultiAnswer::Outcome& outcome : result.outcomes()) {
        pb::Mutation& sent = waiting.at(outcome.index());
        if (!outcome.has_exception() || NoteRejection(outcome, sent.row())) sent.clear_row();
      }
    }
    if (std::erase_if(waiting, std::not_fn(&pb::Mutation::has_row)) > 0) continue;
    for (const auto& result : answer.batches()) {
      ThrowIfRefused(result);
      std::ranges::for_each(result.outcomes(), ThrowIfRefused<pb::MultiAnswer::Outcome>);
    }
    Fail(Code::kUnavailable, "none of {} writes was answered", batch.actions_size());
  }
}

}  // namespace harrow::hbase
