#include "admin/listings.h"

#include <fcntl.h>

#include "base/processor.h"
#include "hbase/examine.h"
#include "hfile/cell_decoder.h"
#include "hfile/reader.h"
#include "plugin/signature.h"

namespace harrow::admin {
namespace {

uint64_t CachedBytesOf(Table& table) try {
  uint64_t bytes = 0;
  for (const pb::CacheContents& contents : table.AskCaches({})) {
    for (const auto& entry : contents.entries()) bytes += entry.bytes();
  }
  return bytes;
} catch (const Error& error) {
  if (error.code() != Code::kNoPath) throw;
  return 0;
}

std::vector<hbase::Finding> ExamineStore(Cluster& store, const std::vector<std::string>& tables) {
  std::vector<hbase::Finding> findings;
  uint64_t cached = 0;
  for (const std::string& name : tables) {
    hbase::Finding& finding =
        findings.emplace_back(hbase::Finding{.server = "embedded", .table = name, .regions = 1});
    try {
      const std::unique_ptr<Table> table = store.Open(name);
      finding.path = "blocks";
      finding.advice = ProcessorAdvice();
      cached += CachedBytesOf(*table);
      finding.cache = fmt::format("the column cache holds {:.1f} MiB of {}",
                                  static_cast<double>(cached) / (1 << 20),
                                  tables.size() == 1 ? "this table" : "these tables");
    } catch (const Error& error) {
      if (error.code() == Code::kNotFound) throw;
      finding.advice = error.what();
    }
  }
  return findings;
}

std::string TypeName(CellType type) {
  switch (type) {
    case CellType::kPut:
      return "Put";
    case CellType::kDelete:
      return "Delete";
    case CellType::kDeleteFamilyVersion:
      return "DeleteFamilyVersion";
    case CellType::kDeleteColumn:
      return "DeleteColumn";
    case CellType::kDeleteFamily:
      return "DeleteFamily";
  }
  return std::to_string(static_cast<int>(type));
}

}  // namespace

void ListPlugins(const TableInfo& table, client::ResultSink& sink) {
  sink.Begin({"plugin", "kind", "name", "sha256"});
  for (const pb::Plugin& plugin : table.plugins) {
    for (const std::string& offer : plugin.offers()) {
      std::string kind = offer.find('.') == std::string::npos ? "handler" : "method";
      if (const auto function = plugin::Signature::Parse(offer)) {
        kind = function->aggregate ? "aggregate" : "function";
      }
      sink.Add({plugin.name(), kind, offer, plugin.hash()});
    }
    for (const pb::Plugin::Trigger& trigger : plugin.triggers()) {
      sink.Add({plugin.name(), std::string("trigger"), trigger.name(), plugin.hash()});
    }
  }
}

void ListTriggers(const TableInfo& table, client::ResultSink& sink) {
  sink.Begin({"trigger", "plugin", "state"});
  for (const pb::Plugin& plugin : table.plugins) {
    for (const pb::Plugin::Trigger& trigger : plugin.triggers()) {
      sink.Add(
          {trigger.name(), plugin.name(), std::string(trigger.enabled() ? "enabled" : "disabled")});
    }
  }
}

void Diagnose(Connection& connection, const std::string& table, client::ResultSink& sink) {
  const auto tables = table.empty() ? connection.cluster().ListTables() : std::vector{table};
  const auto findings = connection.session() != nullptr
                            ? hbase::Examine(*connection.session(), tables)
                            : ExamineStore(connection.cluster(), tables);
  const auto cell = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
  sink.Begin({"server", "table", "regions", "shim", "hbase", "path", "advice"});
  std::map<std::string, std::string> caches;  // By server.
  for (const hbase::Finding& it : findings) {
    std::string advice = it.advice;
    for (const std::string& fault : it.faults) advice += (advice.empty() ? "" : "; ") + fault;
    sink.Add({cell(it.server), cell(it.table), Decimal{it.regions}, cell(it.shim), cell(it.hbase),
              cell(it.path), cell(advice)});
    if (!it.cache.empty()) caches[it.server] = it.cache;
  }
  for (const auto& [server, cache] : caches) {
    sink.Add({server, Null{}, Decimal{0}, Null{}, Null{}, std::string("cache"), cache});
  }
}

void ListHFile(const std::string& path, client::ResultSink& sink) {
  const hfile::Reader reader(File::Open(path, O_RDONLY));
  sink.Begin({"row", "family", "qualifier", "timestamp", "value", "type"});
  hfile::CellDecoder decoder(reader.format());
  for (const auto blocks = reader.Open({KeyRange{}}); const auto block = blocks->Next();) {
    decoder.ForEach(*block, [&](const Cell& cell) {
      sink.Add({std::string(cell.row), std::string(decoder.family()), std::string(cell.qualifier),
                Decimal{cell.timestamp}, std::string(cell.value), TypeName(cell.type)});
    });
  }
}

}  // namespace harrow::admin
