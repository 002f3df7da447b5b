#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

// `count` and `purge`.
struct BulkCommand {
  bool purge = false;
  bool dry_run = false;
  std::string table;
  CellChoice cells;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("COLUMN", cells.columns, "family[:qualifier] (default: whole rows)");
    AddRange(app, cells.range);
    AddWhere(app, cells.where);
    if (purge) app.add_flag("--dry-run", dry_run, "Only count what would be deleted");
  }

  void Run(Context& context) {
    for (std::string& column : cells.columns) column = Unescape(column);
    Client& client = context.client();
    context.Print(purge ? client.Purge(table, cells, dry_run) : client.Count(table, cells));
  }
};

}  // namespace

void AddBulkCommands(CLI::App& app, Context& context) {
  AddCommand<BulkCommand>(app, context, "count", "Count rows and cells", "count file");
  AddCommand(app, context, "purge", "Delete rows, families, columns or versions in bulk",
             "purge file info:name --where \"info:location = 'Qiniu'\" --dry-run",
             BulkCommand{.purge = true});
}

}  // namespace harrow::cli
