#include "protocol/coverage.h"

namespace harrow {

KeyRange CheckCoverage(const KeyRange& asked, const pb::Reply& page,
                       const std::optional<std::string>& after) {
  KeyRange covered = FromWire(page.covered());
  const std::string& stop = covered.stop;
  const bool in_row = page.edges().has_last_qualifier();
  const bool advances =
      !covered.empty() || (in_row && stop == asked.start && after < page.edges().last_qualifier());
  const bool inside = (!stop.empty() && asked.EndsAfter(stop)) || (!in_row && stop == asked.stop);
  if (!page.has_covered() || covered.start != asked.start || !advances || !inside) {
    Fail(Code::kCorrupt, "a server was asked for {}, but answered for {}", asked.ToString(),
         page.has_covered() ? covered.ToString() : "nothing");
  }
  return covered;
}

}  // namespace harrow
