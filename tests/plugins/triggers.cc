// Two triggers, which run in the order of their names. The first obeys the column d:do.
#include <harrow/trigger.h>

#include <csignal>
#include <string>
#include <thread>

struct Obey {
  static void Before(harrow::Change& change) {
    if (change.kind() == harrow::Change::Kind::kDelete) {
      return change.row() == "kept" ? change.Reject("it is kept") : change.Set("d", "gone", "yes");
    }
    for (const auto& cell : change.cells()) {
      if (cell.qualifier == "do") Do(harrow::Split(cell.value, ' '), change);
    }
  }

  static void Do(const std::vector<std::string>& words, harrow::Change& change) {
    const std::string& verb = words.at(0);
    if (verb == "crash") std::raise(SIGSEGV);
    if (verb == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
    if (verb == "set") change.Set(words.at(1), words.at(2), words.at(3));
    if (verb == "fill") change.Set("d", "v", std::string(std::stoul(words.at(1)), 'x'));
    if (verb == "put") change.Put(words.at(1), words.at(2), words.at(3), "v", words.at(4));
    if (verb == "delete") change.Delete(words.at(1), words.at(2), "d", "v");
  }
};

struct Veto {
  static void Before(harrow::Change& change) {
    for (const auto& cell : change.cells()) {
      if (cell.value.ends_with("bad")) throw std::invalid_argument("that is\nbad");
    }
  }
};

HARROW_TRIGGER(obey, Obey);
HARROW_TRIGGER(veto, Veto);
