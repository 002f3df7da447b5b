// Multi-hop walks, for the client and for a plugin's methods. docs/walks.md is the guide.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace harrow {

struct Walk {
  // Where a vertex's neighbours are.
  enum class Layout {
    kQualifiers,  // In the qualifiers of its row, in one family.
    kKeys,        // In the keys of the rows that begin with it and the separator.
    kColumn,      // In one column of its row.
    kPlugin,      // A HARROW_STEP makes them of its row.
  };

  enum class Find {
    kWithin,   // Vertices at a distance of 1 to `hops`.
    kExactly,  // Vertices at a distance of `hops`, and no nearer.
    kEnds,     // The last vertices of paths of `hops` edges, which may revisit vertices.
    kPaths,    // Those paths.
  };

  struct Step {
    std::string table = {};  // In a method, empty is the method's own.
    Layout layout = Layout::kQualifiers;
    // The family, the column as family:qualifier, or the HARROW_STEP. For qualifiers, empty
    // stands for what `harrow load-edges` writes.
    std::string source = {};
    std::string separator = {};  // For keys. Empty if all vertices have one width.
    // If not empty, each neighbour follows a label that ends in this.
    std::string label_end = {};
    std::string label = {};  // Empty: any.
    // A method cannot use these three.
    std::string where = {};       // An SQL condition on the row that is read.
    std::string edge_where = {};  // For qualifiers: one on `neighbour` and `value`.
    std::map<std::string, std::string> params = {};
  };

  // The rows of the vertices that the walk ends at.
  struct Rows {
    std::string table = {};                 // Empty: that of all the steps.
    std::vector<std::string> columns = {};  // Returned as they are stored.
    std::string where = {};                 // Only vertices whose row meets it. Not for a method.
  };

  static constexpr uint64_t kNoLimit = UINT64_MAX;

  std::vector<std::string> starts = {};
  std::vector<Step> steps = {};
  std::optional<uint32_t> hops = {};  // The steps repeat as needed. By default each runs once.
  Find find = Find::kWithin;
  // For kPaths, only those that end here. Otherwise one shortest path to it.
  std::string to = {};
  bool count = false;  // Lists nothing.
  uint64_t limit = kNoLimit;
  uint64_t max_degree = kNoLimit;
  uint64_t max_visited = kNoLimit;
  bool one_graph = false;  // Equal keys of different tables are the same vertex.
  Rows rows = {};
  // A step that follows the edges of the only step backwards, as that one itself does if each edge
  // is stored both ways. A search for a shortest path then starts from both ends.
  std::optional<Step> reverse = {};
};

struct Walked {
  struct Found {
    uint32_t hops;
    std::vector<std::string> path;  // Only its last vertex, unless the walk finds paths.
    std::vector<std::optional<std::string>> columns;

    const std::string& vertex() const { return path.back(); }
  };

  // Where max_degree left edges out or, with no vertex, max_visited ended the walk.
  struct Cut {
    uint32_t hop;
    std::string vertex;
  };

  std::vector<Found> found;  // By hops, then by path.
  uint64_t count = 0;
  std::vector<Cut> cuts;  // The first hundred. If there are any, the result is not whole.
};

}  // namespace harrow
