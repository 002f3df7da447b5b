// A trigger that records each write to TABLE in the table TABLE_audit, whose family is d.
#include <harrow/trigger.h>

#include <string>

struct Audit {
  static void Before(harrow::Change& change) {
    const std::string log = std::string(change.table()) + "_audit";
    for (const auto& cell : change.cells()) {
      const bool put = cell.effect == harrow::Change::Effect::kPut;
      const std::string key = std::string(change.row()) + "|" + std::to_string(cell.timestamp);
      std::string what = put ? "put " : "delete ";
      what.append(cell.family).append(":").append(cell.qualifier);
      change.Put(log, key, "d", what, cell.value);
    }
  }
};

HARROW_TRIGGER(audit, Audit);
