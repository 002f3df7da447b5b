// A trigger that keeps anything but a whole number of bytes out of the column chunksize.
#include <harrow/trigger.h>

struct ValidateSize {
  static void Before(harrow::Change& change) {
    for (const auto& cell : change.cells()) {
      if (cell.effect != harrow::Change::Effect::kPut || cell.qualifier != "chunksize") continue;
      // ParseLong throws at anything else, and that rejects the row too.
      if (harrow::ParseLong(cell.value) < 0) change.Reject("chunksize must not be negative");
    }
  }
};

HARROW_TRIGGER(validate_size, ValidateSize);
