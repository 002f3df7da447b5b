// A client's marker hides no cell that has visibility labels, and HBase does not say so. Nor can a
// client see a cell's labels. So it looks for cells that have outlived their markers, and has the
// shim delete those.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "hbase/session.h"

namespace harrow::hbase {

bool ClusterHasLabels(Session& session);

class DoomedCells {
 public:
  // Notes the cells that these deletes, which are in key order, are meant to hide.
  DoomedCells(Session& session, std::string table, std::vector<pb::Mutation> deletes);

  // Call it once they have been sent. Throws kUnsupported if cells are left and there is no shim.
  void Finish(const std::set<std::string>& rejected_rows);

 private:
  struct Place {
    std::string row;
    std::string family;
    std::string qualifier;
    int64_t timestamp;
    bool with_older;  // Its marker is meant for the column's older versions too.
    auto operator<=>(const Place&) const = default;
  };

  std::set<Place> Find();
  void DeleteOnServer(const Place& cell);

  Session& session_;
  std::string table_;
  std::vector<pb::Mutation> deletes_;
  std::set<Place> before_;
};

}  // namespace harrow::hbase
