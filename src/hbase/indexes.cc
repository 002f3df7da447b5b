#include "hbase/indexes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "hbase/catalog.h"
#include "hbase/compaction.h"
#include "hbase/deploy.h"
#include "hbase/descriptor.h"
#include "host/errors.h"
#include "host/index_table.h"
#include "protocol/wire.h"

namespace harrow::hbase {
namespace {

using harrow::pb::Index;

// Then the id. The value is the state, the table, and the family and qualifier in hex.
constexpr std::string_view kIndexAttribute = "harrow.index.";

void SetNoSplits(pb::TableDescriptor& table) {
  SetAttribute(table, "SPLIT_POLICY",
               "org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy");
  SetAttribute(table, "NORMALIZATION_ENABLED", "false");
}

// It holds the column's values, so it is guarded as they are.
void CreateIndexTable(Session& session, const pb::TableDescriptor& table, const Index& index) {
  RequireShim(table, "an index");
  const auto family =
      std::ranges::find(table.families(), index.family(), &pb::TableDescriptor::Family::name);
  if (family == table.families().end()) Fail(Code::kInvalid, "the table has lost the family");
  pb::TableDescriptor entries = MakeDescriptor(IndexTableName(index), {{.name = kEntryFamily}});
  auto& settings = *entries.mutable_families(0)->mutable_attributes();
  for (const pb::Pair& setting : family->attributes()) {
    if (setting.name() == "IS_MOB" && absl::AsciiStrToLower(setting.value()) == "true") {
      Fail(Code::kUnsupported, "family {} holds MOBs, which cannot be indexed",
           Quote(index.family()));
    }
    if (setting.name().starts_with("ENCRYPTION") || setting.name() == "COMPRESSION") {
      *settings.Add() = setting;
    }
  }
  const auto set = [&](const char* name, const char* value) {
    pb::Pair& setting = *settings.Add();
    setting.set_name(name);
    setting.set_value(value);
  };
  set("BLOOMFILTER", "NONE");  // Entries are never read by their whole key.
  // Entries come in no order, all to one region. This keeps its memstore's skip list small, which
  // is otherwise most of what an index costs a write.
  set("IN_MEMORY_COMPACTION", "BASIC");
  // By default, every second small skip list has all of the memstore merged again.
  SetAttribute(entries, "hbase.hregion.compacting.pipeline.segments.limit", "16");
  // Or a build would rewrite its first files with each that follows. The shims ask for compactions.
  SetAttribute(entries, "hbase.compaction.after.bulkload.enable", "false");
  SetNoSplits(entries);
  session.master.CreateNamespace(std::string(kOwnNamespace));
  session.master.Create(entries);
}

// A build leaves a file for each page. The index serves while they are merged, which for a large
// one takes far longer than the build.
void StartCompaction(Session& session, const Index& index) try {
  RequestCompaction(session, IndexTableName(index));
} catch (const Error& error) {
  if (error.code() != Code::kNotFound && error.code() != Code::kDenied) throw;
}

}  // namespace

Indexes IndexesOf(const pb::TableDescriptor& table) {
  Indexes indexes;
  for (const pb::Pair& attribute : table.attributes()) {
    const std::vector<std::string> words = absl::StrSplit(attribute.value(), ' ');
    Index::State state{};
    if (!attribute.name().starts_with(kIndexAttribute) || words.size() != 4 ||
        !Index::State_Parse(words[0], &state) || words[1] != NameOf(table.table())) {
      continue;
    }
    Index& index = indexes.emplace_back();
    index.set_id(attribute.name().substr(kIndexAttribute.size()));
    index.set_state(state);
    index.set_table(words[1]);
    index.set_family(absl::HexStringToBytes(words[2]));
    index.set_qualifier(absl::HexStringToBytes(words[3]));
  }
  return indexes;
}

void SetIndexes(pb::TableDescriptor& table, const Indexes& indexes) {
  EraseAttributes(table, [](const pb::Pair& it) { return it.name().starts_with(kIndexAttribute); });
  for (const Index& index : indexes) {
    SetAttribute(table, std::string(kIndexAttribute) + index.id(),
                 fmt::format("{} {} {} {}", Index::State_Name(index.state()), index.table(),
                             absl::BytesToHexString(index.family()),
                             absl::BytesToHexString(index.qualifier())));
  }
}

void AlterIndexes(Session& session, const std::string& table,
                  const std::function<void(Indexes&)>& change) {
  RequireDescriptor(session, table);
  // Held until the end, or another command's new table could be dropped.
  TableLock lock(session, table);
  Indexes after;
  std::set<std::string> made;
  std::set<std::string> building;
  Alter(session, lock, [&](pb::TableDescriptor& descriptor) {
    if (UnfinishedMark(descriptor)) FailUnfinished(table);
    after = IndexesOf(descriptor);
    for (const Index& index : after) {
      made.insert(index.id());
      if (index.state() == Index::BUILDING) building.insert(index.id());
    }
    change(after);
    for (const Index& index : after) {
      if (made.insert(index.id()).second) CreateIndexTable(session, descriptor, index);
    }
    if (!made.empty()) SetIndexes(descriptor, after);
  });
  for (const Index& index : after) {
    if (index.state() == Index::READY && building.contains(index.id())) {
      StartCompaction(session, index);
    }
  }
  if (!made.empty()) DropIndexTables(session, table, after);
}

void ForbidSplits(Session& session, const Index& index) {
  try {
    Alter(session, IndexTableName(index), SetNoSplits);
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound && error.code() != Code::kDenied) throw;
  }
}

void ShedEntries(Session& session, const Index& index,
                 std::span<const harrow::pb::Shedding::Entry> entries) {
  constexpr int kEntriesAtOnce = 200;  // Each costs the server a block of each file.
  const auto row_of = [](const harrow::pb::Shedding::Entry& it) {
    return std::string(RowOfEntry(EntryCell::Join(it.key(), it.qualifier())));
  };
  while (!entries.empty()) {
    harrow::pb::Shedding call;
    const auto shed = [&](const Shard& region) {
      call.Clear();
      call.set_id(index.id());
      for (const auto& entry : entries) {
        if (call.entries_size() == kEntriesAtOnce || !region.range.Contains(row_of(entry))) break;
        *call.add_entries() = entry;
      }
      ThrowIfFailed(session.CallShim<harrow::pb::Reply>(region, "Shed", call));
    };
    session.locator.ForEachRegion(index.table(), KeyRange::Row(row_of(entries[0])), shed);
    entries = entries.subspan(call.entries_size());
  }
}

void DropIndexTables(Session& session, const std::string& table, const Indexes& kept) {
  for (const std::string& name : session.master.ListTables()) {
    if (IsUnwantedIndexTable(name, table, kept)) {
      Tolerate("TableNotFoundException", [&] { session.master.Drop(name); });
    }
  }
}

}  // namespace harrow::hbase
