#include "hbase/alteration.h"

#include <map>

#include "hbase/descriptor.h"
#include "host/errors.h"

namespace harrow::hbase {
namespace {

// All that Harrow may change: attributes, and which families there are.
using Settings = std::map<std::string, std::string>;

Settings SettingsOf(const pb::TableDescriptor& table) {
  Settings settings;
  for (const pb::Pair& it : table.attributes()) settings["=" + it.name()] = "=" + it.value();
  for (const auto& family : table.families()) settings[":" + family.name()] = "present";
  return settings;
}

// Whether `now` has all that differs between `before` and `wanted`.
bool Stands(Settings before, Settings wanted, Settings now) {
  for (const auto& [name, value] : before) wanted.try_emplace(name);
  return std::ranges::all_of(wanted, [&](const auto& it) {
    return it.second == before[it.first] || it.second == now[it.first];
  });
}

}  // namespace

pb::TableDescriptor RequireDescriptor(Session& session, const std::string& table) {
  std::optional<pb::TableDescriptor> descriptor = session.master.Describe(table);
  if (!descriptor) FailNoTable(table, "HBase");
  return std::move(*descriptor);
}

std::optional<pb::TableDescriptor> SettledDescriptor(Session& session, const std::string& table) {
  // Describe() has the better words for a user who may not alter the table.
  Tolerate("AccessDeniedException", [&] { session.master.AwaitChanges(table); });
  return session.master.Describe(table);
}

void Alter(Session& session, const std::string& table, const DescriptorChange& change) {
  RequireDescriptor(session, table);
  TableLock lock(session, table);
  Alter(session, lock, [&](pb::TableDescriptor& descriptor) {
    if (UnfinishedMark(descriptor)) FailUnfinished(table);
    change(descriptor);
  });
}

void Alter(Session& session, TableLock& lock, const DescriptorChange& change) {
  constexpr int kAttempts = 10;
  const auto read = [&] {
    std::optional<pb::TableDescriptor> descriptor = SettledDescriptor(session, lock.table());
    if (!descriptor) FailNoTable(lock.table(), "HBase");
    return std::move(*descriptor);
  };
  pb::TableDescriptor now = read();
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const pb::TableDescriptor before = now;
    pb::TableDescriptor wanted = before;
    change(wanted);
    if (SettingsOf(wanted) == SettingsOf(before)) return;
    lock.Check();
    now = read();  // `change` may have taken time.
    if (now.SerializeAsString() != before.SerializeAsString()) continue;
    session.master.Modify(wanted);
    now = read();
    if (Stands(SettingsOf(before), SettingsOf(wanted), SettingsOf(now))) return;
  }
  Fail(Code::kIo, "another program keeps altering table {}, so the change was not made",
       Quote(lock.table()));
}

}  // namespace harrow::hbase
