#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/crash_guard.h"
#include "client/unknown_column.h"
#include "client/walk.h"
#include "load/steps_file.h"
#include "print/json_text.h"
#include "walk/label.h"
#include "walk/walker.h"

namespace harrow::cli {
namespace {

struct WalkCommand {
  std::string table;
  std::vector<std::string> starts;
  std::optional<std::string> steps_file;
  Walk::Step step;
  Walk walk;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("START", starts, "The vertices to start from")->required();
    AddParsed(app, "--hops", "N", "How many edges to follow (default with --steps: one each)",
              [this](const std::string& text) {
                walk.hops = ParseWhole("--hops", text, 1, walk::kMaxHops);
              });
    AddChoice<Walk::Find>(app, "--find", walk.find, "What to find (default: within)",
                          {{"within", Walk::Find::kWithin},
                           {"exactly", Walk::Find::kExactly},
                           {"ends", Walk::Find::kEnds},
                           {"paths", Walk::Find::kPaths}});
    AddParsed(app, "--to", "BYTES",
              "Find a shortest path to this vertex, or with paths all of them",
              [this](const std::string& text) { CheckRowKey(walk.to = Unescape(text)); });
    app.add_flag("--count", walk.count, "Print only how many results there are");
    AddWhole(app, "--limit", walk.limit, 0, "At most this many results");
    AddWhole(app, "--max-degree", walk.max_degree, 1, "Follow at most this many edges of a vertex");
    AddWhole(app, "--max-visited", walk.max_visited, 1, "Stop at this many vertices");
    DeclareSteps(app);
    AddParsed(app, "--select", "COL,...", "Also print these columns of each result's row",
              [this](const std::string& list) {
                for (const std::string& column : CLI::detail::split(list, ',')) {
                  walk.rows.columns.push_back(Unescape(CLI::detail::trim_copy(column)));
                }
              });
    app.add_option("--where", walk.rows.where, "Only results whose row meets this condition")
        ->type_name("SQL");
    app.add_option("--rows-in", walk.rows.table, "The table of those rows (default: the steps')")
        ->type_name("TABLE");
  }

  void DeclareSteps(CLI::App& app) {
    CLI::Option* file =
        app.add_option("--steps", steps_file, "JSON: each step's table, layout and filters")
            ->type_name("FILE");
    AddBytes(app, "--family", step.source, "The family whose qualifiers are the neighbours")
        ->excludes(file);
    AddBytes(app, "--label", step.label, "Only edges with this label")->excludes(file);
    app.add_option("--edge-where", step.edge_where,
                   "Only edges whose `value` and `neighbour` meet this")
        ->type_name("SQL")
        ->excludes(file);
    app.add_flag("--one-graph", walk.one_graph, "Equal keys of different tables are one vertex");
  }

  void Run(Context& context) {
    if (!steps_file && !walk.hops) Fail(Code::kUsage, "give --hops, or --steps");
    std::ranges::transform(starts, std::back_inserter(walk.starts), Unescape);
    if (!steps_file && step.source.empty()) step.source = EdgeFamily(context.Lease().cluster());
    walk.steps = steps_file ? load::ReadSteps(*steps_file) : std::vector{step};
    for (Walk::Step& each : walk.steps) {
      if (each.table.empty()) each.table = table;
      if (each.layout == Walk::Layout::kPlugin) {
        GuardAgainst(each.source, context.timeout_seconds());
      }
    }
    context.Print([&](api::Lease& lease, client::ResultSink& sink) { Print(lease, sink); });
  }

  std::string EdgeFamily(Cluster& cluster) const {
    const std::vector<std::string> families = cluster.Open(table)->info().families;
    if (families.size() == 1) return families[0];
    if (families.empty() || std::ranges::count(families, walk::kEdgeFamily) > 0) return "";
    Fail(Code::kInvalid, "table {} has several families; say with --family which has the edges",
         Quote(table));
  }

  void Print(api::Lease& lease, client::ResultSink& sink) const {
    const bool paths = walk.find == Walk::Find::kPaths || !walk.to.empty();
    std::vector<std::string> labels = {paths ? "path" : "vertex", "hops"};
    for (std::string label : walk.rows.columns) {
      while (std::ranges::count(labels, label) > 0) label += '_';
      labels.push_back(std::move(label));
    }
    sink.Begin(walk.count ? std::vector<std::string>{"count"} : labels);
    std::vector<bool> nested(labels.size());
    nested[0] = paths;
    const auto print = [&](const walk::Found& found) {
      CancelTimeout();
      Row row = {paths ? JsonList(found.path) : std::string(found.path.back()),
                 Decimal{found.hops}};
      for (const auto& column : found.Columns(walk.rows.columns.size())) {
        column ? row.emplace_back(std::string(*column)) : row.emplace_back();
      }
      sink.AddNested(row, nested);
    };
    const pb::Walked walked =
        client::RunWalk(lease.cluster(), walk, lease.options, lease.stats, print);
    CancelTimeout();
    if (walk.count) sink.Add({Decimal{walked.count()}});
    NoteGaps(walked, lease.stats);
  }

  static std::string JsonList(std::span<const std::string_view> path) {
    std::string json = "[";
    for (const std::string_view vertex : path) (json += print::JsonString(vertex)) += ',';
    json.back() = ']';
    return json;
  }

  void NoteGaps(const pb::Walked& walked, client::Stats& stats) const {
    constexpr size_t kMaxNamed = 10;
    std::vector<std::string> places;
    for (const pb::Walked::Cut& cut : walked.cuts()) {
      if (!cut.has_vertex()) {
        stats.notes.insert(fmt::format("the result is cut: hop {} reached --max-visited {}",
                                       cut.hop(), walk.max_visited));
      } else if (places.size() < kMaxNamed) {
        places.push_back(fmt::format("{} (hop {})", Quote(cut.vertex()), cut.hop()));
      }
    }
    if (walked.cut_vertices() > places.size()) {
      places.push_back(fmt::format("and {} more", walked.cut_vertices() - places.size()));
    }
    if (!places.empty()) {
      stats.notes.insert(fmt::format("the result is cut: --max-degree {} left out edges of {}",
                                     walk.max_degree, fmt::join(places, ", ")));
    }
    stats.cut = !walked.cuts().empty();
    if (walked.count() == 0 && walked.has_dry_hop()) {
      stats.notes.insert(fmt::format("hop {} found no edge; keys and labels must match exactly",
                                     walked.dry_hop()));
    }
    for (int i = 0; i < std::min(walked.columns_size(), walked.column_seen_size()); ++i) {
      if (walked.column_seen(i)) continue;
      stats.notes.insert("no row that was read has " + client::ExplainUnknown(walked.columns(i)));
    }
  }
};

}  // namespace

void AddWalkCommand(CLI::App& app, Context& context) {
  AddCommand<WalkCommand>(app, context, "walk", "Follow edges from row to row, on the servers",
                          "walk routes AUS --hops 2 --find exactly --count");
}

}  // namespace harrow::cli
