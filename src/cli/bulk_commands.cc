#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

// `count` and `purge`.
struct BulkCommand {
  bool purge = false;
  bool dry_run = false;
  client::BulkTarget target;
  std::vector<std::string> columns;
  std::optional<std::string> where;

  void Declare(CLI::App& app) {
    AddTable(app, target.table);
    app.add_option("COLUMN", columns, "family[:qualifier] (default: whole rows)");
    AddRange(app, target.range);
    AddWhere(app, where);
    if (purge) app.add_flag("--dry-run", dry_run, "Only count what would be deleted");
  }

  void Run(Context& context) {
    std::ranges::transform(columns, std::back_inserter(target.columns), Unescape);
    if (where) target.where = sql::ParseCondition(*where);
    const auto deleting = dry_run ? client::BulkMode::kDryRun : client::BulkMode::kDelete;
    RunBulk(context, target, purge ? deleting : client::BulkMode::kCount);
  }
};

}  // namespace

void RunBulk(Context& context, const client::BulkTarget& target, client::BulkMode mode) {
  Cluster& cluster = context.cluster();
  if (mode == client::BulkMode::kDelete) context.Confirm("delete from " + Quote(target.table));
  context.Print([&](client::ResultSink& sink) {
    client::BulkDelete(cluster, target, mode, context.StartClock(), context.stats(), sink);
  });
}

void AddBulkCommands(CLI::App& app, Context& context) {
  AddCommand<BulkCommand>(app, context, "count", "Count rows and cells", "count file");
  AddCommand(app, context, "purge", "Delete rows, families, columns or versions in bulk",
             "purge file info:name --where \"info:location = 'Qiniu'\" --dry-run",
             BulkCommand{.purge = true});
}

}  // namespace harrow::cli
